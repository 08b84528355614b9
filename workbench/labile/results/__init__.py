"""What the public API returns: frozen snapshots of a brain, and how each is taken."""
