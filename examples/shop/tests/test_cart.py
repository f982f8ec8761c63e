import pytest

from shop.cart import Cart


def test_subtotal_counts_quantities():
    cart = Cart()
    cart.add("assam", 2)
    cart.add("sencha")
    assert cart.subtotal() == 2900


def test_total_with_discount():
    cart = Cart(discount_percent=10)
    cart.add("teapot")
    assert cart.total() == 4050


def test_unknown_product_is_refused():
    with pytest.raises(ValueError, match="coffee"):
        Cart().add("coffee")
