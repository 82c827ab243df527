"""Fetching and keeping models."""
