"""From a laboratory's files to answers, counts and a report.

Each function has its own module, since `identify` needs no reports and `count` needs no model.
"""
