"""From files to a row for each particle. This is the slow stage, and it knows nothing of samples."""
