"""Fill an Oscar 2 database with the records of the later release."""

import runpy
from pathlib import Path

import django
from django.apps import apps

if __name__ == "__main__":
    django.setup()
    # A model's constructor takes properties too, which stand in for two later fields.
    apps.get_model("partner.StockRecord").price = property(
        fset=lambda record, price: setattr(record, "price_excl_tax", price)
    )
    apps.get_model("order.Line").num_allocated = property(fset=lambda line, number: None)
    runpy.run_path(str(Path(__file__).parents[1] / "oscar" / "seed.py"), run_name="__main__")
