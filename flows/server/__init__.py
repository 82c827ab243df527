"""Hosting Prefect: its server, and our runs and tasks on it."""
