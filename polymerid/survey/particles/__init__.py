"""From files to a row for each particle. The only slow stage, which knows nothing of samples."""
