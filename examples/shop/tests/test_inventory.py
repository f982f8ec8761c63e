from collections import Counter

import pytest

from shop.inventory import Inventory, OutOfStockError


def test_reserving_lowers_the_stock():
    inventory = Inventory(assam=3)
    inventory.reserve(Counter(assam=2))
    assert inventory.stock["assam"] == 1


def test_a_short_order_takes_nothing():
    inventory = Inventory(assam=3)
    with pytest.raises(OutOfStockError, match="teapot"):
        inventory.reserve(Counter(assam=1, teapot=1))
    assert inventory.stock["assam"] == 3
