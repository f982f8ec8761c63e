"""Finds out which lines and files each test depends on. Only `hooks` knows pytest."""
