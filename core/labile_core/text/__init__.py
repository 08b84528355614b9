"""Memory for sentences, with a module for each named system, over one store.

remember.py and recall.py say what becomes of a sentence and of a query. Every system works on a
`TextContext`. In names, a `memory` is an id, and its `content` the `TextMemory` that it stands for.
"""
