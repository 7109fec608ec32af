CREATE FUNCTION tagging.canonical_tags(tenant text, tags tagging.tagset) RETURNS tagging.tagset
AS 'MODULE_PATHNAME', 'tagging_canonical_tags' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_tags IS
    'A set with each of a tenant''s synonyms replaced by its tag. Other names stay, and NULL stays NULL.';

CREATE FUNCTION tagging.canonical_query(tenant text, query text) RETURNS tagging.tagquery
AS 'MODULE_PATHNAME', 'tagging_canonical_query' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_query IS
    'A query for a tagset column, with each of a tenant''s synonyms replaced by its tag.';
