"""Labels, from tables and from the structure databases' lists."""
