"""The list of lessons, and the page of each."""
