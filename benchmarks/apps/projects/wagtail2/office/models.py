"""The office's content types, as Wagtail 2 spells them."""

import sys

from django.db import models
from wagtail.admin.edit_handlers import FieldPanel
from wagtail.core import models as core
from wagtail.snippets.models import register_snippet

sys.modules["wagtail.models"] = core  # the seed script imports it by its later name


class PurchaseRequest(core.Page):
    department = models.CharField(
        max_length=20,
        choices=[(d, d) for d in ("Finance", "Legal", "Operations", "Research", "Sales")],
    )
    amount = models.PositiveIntegerField()
    reason = models.TextField(blank=True)

    content_panels = (
        *core.Page.content_panels,
        *map(FieldPanel, ("department", "amount", "reason")),
    )
    preview_modes = ()


@register_snippet
class Supplier(models.Model):
    name = models.CharField(max_length=80)
    city = models.CharField(max_length=40)
    phone = models.CharField(max_length=20, blank=True)
    credit_limit = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name
