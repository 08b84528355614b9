"""What the pages with a live brain share: the bench, lessons, Systems, the demo and following."""
