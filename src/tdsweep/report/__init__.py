"""Findings for people: figures, CSV files, the terminal and the page."""
