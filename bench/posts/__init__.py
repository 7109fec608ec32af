"""A table of posts with columns to filter and sort by: its rows, its traffic and those who search it."""
