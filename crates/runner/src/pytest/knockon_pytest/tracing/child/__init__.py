"""The folder that a test's Python processes find on their path."""
