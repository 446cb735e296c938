"""A survey before it is counted: what was read, what was typed, and the sheets that follow."""
