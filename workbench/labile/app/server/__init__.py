"""The web server: its routes, and the page at each."""
