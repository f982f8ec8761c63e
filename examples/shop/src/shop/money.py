def percent_of(cents: int, percent: int) -> int:
    """Rounds half a cent up."""
    return (cents * percent + 50) // 100


def format_price(cents: int) -> str:
    return f"EUR {cents // 100}.{cents % 100:02}"
