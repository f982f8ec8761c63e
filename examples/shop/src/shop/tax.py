import json
from pathlib import Path

from shop.money import percent_of

RATES: dict[str, int] = json.loads(Path(__file__).with_name("vat_rates.json").read_text())


def vat(cents: int, country: str) -> int:
    """Exports to a country with no rate are free of VAT."""
    return percent_of(cents, RATES.get(country, 0))
