"""HTML and SVG of plain data. Each module prepares values for its namesake in `templates/`."""
