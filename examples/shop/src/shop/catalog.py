from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    price: int


PRODUCTS = {
    product.sku: product
    for product in (
        Product("assam", "Assam, 250 g", 850),
        Product("sencha", "Sencha, 100 g", 1200),
        Product("teapot", "Cast iron teapot", 4500),
    )
}
