"""Django's admin as it comes. Only the demo's last act puts the templates of theme/ over it."""

from django.contrib import admin

from evoskill.demo.site.models import Category, Coupon, Customer, Order, Product, Supplier

admin.site.site_header = admin.site.site_title = "Corner Shop"
admin.site.register(Category)
admin.site.register(Supplier, list_display=["name", "email", "city"])
admin.site.register(
    Product,
    list_display=["name", "category", "cost_price", "retail_price", "stock"],
    list_filter=["category"],
    search_fields=["name"],
)
admin.site.register(Customer, list_display=["name", "email", "city"], search_fields=["name"])
admin.site.register(Order, list_display=["number", "customer", "status"], list_per_page=10)
admin.site.register(Coupon, list_display=["code", "percent_off", "campaign", "active"])
