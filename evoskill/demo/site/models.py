"""The shop's records."""

# mypy: allow-subclassing-any

from django.db import models


class Category(models.Model):
    name = models.CharField(max_length=60, unique=True)

    class Meta:
        ordering = ("name",)
        verbose_name_plural = "categories"

    def __str__(self) -> str:
        return str(self.name)


class Supplier(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField(blank=True)
    city = models.CharField(max_length=60, blank=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return str(self.name)


class Product(models.Model):
    name = models.CharField(max_length=80)
    category = models.ForeignKey(Category, models.PROTECT)
    cost_price = models.DecimalField(max_digits=8, decimal_places=2, null=True, blank=True)
    retail_price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.PositiveIntegerField(default=0)
    on_sale = models.BooleanField(default=False)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return str(self.name)


class Customer(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField(blank=True)
    phone = models.CharField(max_length=30, blank=True)
    street = models.CharField(max_length=80, blank=True)
    city = models.CharField(max_length=60, blank=True)
    postcode = models.CharField(max_length=12, blank=True)
    delivery_instructions = models.TextField(blank=True)
    notes = models.TextField(blank=True)
    newsletter = models.BooleanField(default=False)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return str(self.name)


class Order(models.Model):
    number = models.CharField(max_length=12, unique=True)
    customer = models.ForeignKey(Customer, models.PROTECT)
    status = models.CharField(
        max_length=12, choices=[(s, s) for s in ("New", "Packed", "Shipped", "On hold")]
    )

    class Meta:
        ordering = ("-number",)

    def __str__(self) -> str:
        return str(self.number)


class Coupon(models.Model):
    code = models.CharField(max_length=20, unique=True)
    percent_off = models.PositiveSmallIntegerField()
    campaign = models.CharField(max_length=60)
    active = models.BooleanField(default=True)

    class Meta:
        ordering = ("code",)

    def __str__(self) -> str:
        return str(self.code)
