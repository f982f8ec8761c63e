import pytest

from shop.tax import vat


@pytest.mark.parametrize(("country", "due"), [("DE", 190), ("IE", 230), ("JP", 0)])
def test_vat_by_country(country, due):
    assert vat(1000, country) == due
