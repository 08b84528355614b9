"""Bokeh figures that are built once, and then change with every frame."""
