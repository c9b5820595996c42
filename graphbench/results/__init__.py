"""Records, their identity, and the store that keeps them."""
