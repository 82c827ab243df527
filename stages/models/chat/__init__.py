"""Chat servers, and asking them."""
