"""docs/reference/model.md in plain Python, as a second opinion on the kernels.

It is slow and direct where they are quick: it has no anchors and no scheduler, and it moves every
trace and polls every window as time passes. Times are milliseconds. It imports nothing of
the core, so that the two cannot share a mistake.
"""
