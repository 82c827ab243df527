"""Minutes read aloud, and checked by listening back."""
