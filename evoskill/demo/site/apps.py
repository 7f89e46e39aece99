"""Names the application, and so its tables and addresses."""

# mypy: allow-subclassing-any

from django.apps import AppConfig


class ShopConfig(AppConfig):
    name = "evoskill.demo.site"
    label = "shop"
    verbose_name = "Shop"
