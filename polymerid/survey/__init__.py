"""A survey is three tables, and its counts are a function of them.

    files ── read, identify ──> particles/ ──┐
    folders and sheet ────────> samples/ ────┼──> counting/ ──> results.py
    the analyst ──────────────> decisions/ ──┘

To follow a spectrum to its count, read `particles.finding.find_particles`,
`samples.samples.assign_samples`, `results.results_of` and `counting.tables.Tables`, in that order.
"""
