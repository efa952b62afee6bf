"""Where long work runs and is kept: threads, a cluster, outside programs and the cache."""
