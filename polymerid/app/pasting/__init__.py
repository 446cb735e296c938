"""Taking a pasted or dropped sheet into the table: its rows by name, and its columns by heading."""
