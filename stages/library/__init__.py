"""Delivered results: correcting them, and finding things across them."""
