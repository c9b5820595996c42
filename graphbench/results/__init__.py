"""Records, the store that keeps them, and the statistics drawn from them."""
