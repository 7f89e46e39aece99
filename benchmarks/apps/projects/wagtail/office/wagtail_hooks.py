from wagtail.snippets.models import register_snippet
from wagtail.snippets.views.snippets import SnippetViewSet

from office.models import Supplier


@register_snippet
class Suppliers(SnippetViewSet):
    model = Supplier
    add_to_admin_menu = True
    inspect_view_enabled = True
    list_display = ("name", "city", "phone", "credit_limit")
    list_filter = ("city",)
    search_fields = ("name",)
    search_backend_name = None
    ordering = "id"
