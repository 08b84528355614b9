"""Figures that are drawn once, of a finished result."""
