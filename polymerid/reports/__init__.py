"""Figures and pages, drawn from result tables only."""
