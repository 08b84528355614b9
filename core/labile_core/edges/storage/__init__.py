"""How edges are kept: flat tables, linked lists, queues of deadlines, and prefetching."""
