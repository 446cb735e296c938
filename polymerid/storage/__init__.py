"""Atomic writes, what an output may replace, archives, and the folder walker."""
