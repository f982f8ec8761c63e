from shop.money import format_price, percent_of


def test_half_a_cent_rounds_up():
    assert percent_of(850, 19) == 162


def test_price_has_two_decimals():
    assert format_price(1205) == "EUR 12.05"
