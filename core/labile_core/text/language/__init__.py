"""English: its words, and the default judge of whether two sentences contradict each other."""
