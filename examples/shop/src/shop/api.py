from shop.cart import Cart
from shop.inventory import Inventory, OutOfStockError
from shop.money import format_price
from shop.tax import vat


def checkout(cart: Cart, inventory: Inventory, country: str) -> dict[str, str]:
    try:
        inventory.reserve(cart.items)
    except OutOfStockError as error:
        return {"status": "refused", "missing": str(error)}
    net = cart.total()
    return {"status": "accepted", "due": format_price(net + vat(net, country))}
