"""Equations that edges and sentences share. Each takes numbers and returns numbers."""
