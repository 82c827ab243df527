"""One delivered meeting: find it, change it, publish it, forget it."""
