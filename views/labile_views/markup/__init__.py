"""HTML and SVG of plain data. Users' text is always escaped."""
