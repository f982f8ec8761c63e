"""A small tea shop. Amounts are in cents."""
