"""What carries on from one meeting to the next: actions, reports on them, and the brief."""
