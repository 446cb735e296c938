"""What the Snakefile calls, kept here so that tests can import it."""
