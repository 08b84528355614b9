"""Who runs when: the event loop, worker threads, each tab's queue, and the frames of playback."""
