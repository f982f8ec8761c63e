from collections import Counter


class OutOfStockError(Exception):
    pass


class Inventory:
    def __init__(self, **stock: int) -> None:
        self.stock = Counter(stock)

    def reserve(self, items: Counter[str]) -> None:
        """Takes all of the items, or none."""
        if missing := items - self.stock:
            raise OutOfStockError(", ".join(sorted(missing)))
        self.stock -= items
