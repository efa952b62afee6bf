"""Work that runs on a thread or in a process of its own, so that the window stays live."""
