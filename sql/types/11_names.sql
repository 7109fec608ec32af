-- Names and queries.

CREATE FUNCTION tagging.normalize_tag(name text) RETURNS tagging.tag
    AS 'MODULE_PATHNAME', 'tagging_normalize_tag' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.normalize_tag IS 'The tag that a name stands for: Machine Learning gives machine-learning.';

CREATE FUNCTION tagging.is_valid_tag(name text) RETURNS boolean
    AS 'MODULE_PATHNAME', 'tagging_is_valid_tag' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.is_valid_tag IS 'Whether normalize_tag accepts a name.';

CREATE CAST (text AS tagging.tag) WITH FUNCTION tagging.normalize_tag AS ASSIGNMENT;
COMMENT ON CAST (text AS tagging.tag) IS 'Normalizes a name.';

CREATE CAST (varchar AS tagging.tag) WITH FUNCTION tagging.normalize_tag AS ASSIGNMENT;
COMMENT ON CAST (varchar AS tagging.tag) IS 'Normalizes a name.';

CREATE CAST (tagging.tag AS text) WITHOUT FUNCTION AS IMPLICIT;
COMMENT ON CAST (tagging.tag AS text) IS 'The slug.';

CREATE FUNCTION tagging.query(all_of text[] = NULL, any_of text[] = NULL, none_of text[] = NULL) RETURNS text
    AS 'MODULE_PATHNAME', 'tagging_query' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION tagging.query IS
    'Builds a query from names that users typed, which stay names whatever they contain. NULL is no condition, an empty any_of matches nothing, and a blank or invalid name acts as an unknown tag.';

CREATE FUNCTION tagging.tagquery(query text) RETURNS tagging.tagquery
    AS 'MODULE_PATHNAME', 'tagging_tagquery_from_text' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION tagging.tagquery IS 'Parses a query.';

CREATE CAST (text AS tagging.tagquery) WITH FUNCTION tagging.tagquery AS ASSIGNMENT;
COMMENT ON CAST (text AS tagging.tagquery) IS 'Parses a query.';

CREATE CAST (varchar AS tagging.tagquery) WITH FUNCTION tagging.tagquery AS ASSIGNMENT;
COMMENT ON CAST (varchar AS tagging.tagquery) IS 'Parses a query.';
