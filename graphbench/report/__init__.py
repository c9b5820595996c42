"""Tables, pages and plots, from records alone. One Summary feeds every format."""
