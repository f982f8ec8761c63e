import pytest

from shop.api import checkout
from shop.cart import Cart
from shop.inventory import Inventory


@pytest.fixture
def cart():
    cart = Cart()
    cart.add("sencha", 2)
    return cart


def test_checkout_adds_vat(cart):
    assert checkout(cart, Inventory(sencha=5), "FR") == {"status": "accepted", "due": "EUR 28.80"}


def test_checkout_names_what_is_missing(cart):
    assert checkout(cart, Inventory(sencha=1), "FR") == {"status": "refused", "missing": "sencha"}
