"""The public API that `labile` exports: `Brain`, and the ways to load or follow one."""
