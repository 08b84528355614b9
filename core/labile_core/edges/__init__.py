"""Associations between cues and outcomes, with a module for each mechanism.

An *edge* leads from a cue to an outcome. It holds *traces*: one association, and one extinction
trace for each context in which it was extinguished. Start reading at reconsolidation.py.
"""
