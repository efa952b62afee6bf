"""The files of studies, policies and notes, and the guard on every write."""
