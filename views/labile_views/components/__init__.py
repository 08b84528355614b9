"""Panel components: widgets, and whatever has to reach the browser itself."""
