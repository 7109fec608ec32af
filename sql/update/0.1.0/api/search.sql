-- These gain arguments. Beside the old forms, every call that leaves one out would be ambiguous.
DROP FUNCTION tagging.search, tagging.count_items, tagging.facets;
