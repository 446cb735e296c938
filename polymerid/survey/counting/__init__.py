"""From particles, samples and decisions to counts. Nothing here opens a file."""
