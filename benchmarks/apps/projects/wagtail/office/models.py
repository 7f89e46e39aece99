"""Wagtail ships no content types, so these two are ours. Every screen is Wagtail's own."""

from django.db import models
from wagtail.admin.panels import FieldPanel
from wagtail.models import Page

DEPARTMENTS = ("Finance", "Legal", "Operations", "Research", "Sales")


class PurchaseRequest(Page):
    department = models.CharField(max_length=20, choices=[(name, name) for name in DEPARTMENTS])
    amount = models.PositiveIntegerField()
    reason = models.TextField(blank=True)

    content_panels = (
        *Page.content_panels,
        FieldPanel("department"),
        FieldPanel("amount"),
        FieldPanel("reason"),
    )
    preview_modes = ()  # there is no public site to preview


class Supplier(models.Model):
    name = models.CharField(max_length=80)
    city = models.CharField(max_length=40)
    phone = models.CharField(max_length=20, blank=True)
    credit_limit = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name
