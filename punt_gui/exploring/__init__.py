"""Error against coverage over every setting, with its uncertainty and its plots."""
