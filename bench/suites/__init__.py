"""A module a suite. PARTS lists its functions; the docstring of each is its heading in the report."""
