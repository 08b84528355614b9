"""Particle memory: a field of values, made of weighted points. Start reading at field.py."""
