from collections import Counter

from shop.catalog import PRODUCTS
from shop.money import percent_of


class Cart:
    def __init__(self, discount_percent: int = 0) -> None:
        self.items: Counter[str] = Counter()
        self.discount_percent = discount_percent

    def add(self, sku: str, quantity: int = 1) -> None:
        if sku not in PRODUCTS:
            raise ValueError(f"no such product: {sku}")
        self.items[sku] += quantity

    def subtotal(self) -> int:
        return sum(PRODUCTS[sku].price * quantity for sku, quantity in self.items.items())

    def total(self) -> int:
        subtotal = self.subtotal()
        return subtotal - percent_of(subtotal, self.discount_percent)
