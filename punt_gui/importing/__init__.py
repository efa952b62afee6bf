"""Making a study of what was read: joining ids, settling what a score means, and finding leaks."""
