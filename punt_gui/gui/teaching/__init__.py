"""The tour, presentation mode, the sandbox and the sweep."""
