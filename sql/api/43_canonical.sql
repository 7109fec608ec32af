CREATE OR REPLACE FUNCTION tagging.canonical_tags(tenant text, tags tagging.tagset) RETURNS tagging.tagset
AS 'MODULE_PATHNAME', 'tagging_canonical_tags' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_tags(text, tagging.tagset) IS
    'A set with each of a tenant''s synonyms replaced by its tag. Other names stay, and NULL stays NULL.';

-- A tagset has lost the spellings, which a tenant may have pinned.
CREATE OR REPLACE FUNCTION tagging.canonical_tags(tenant text, tags text) RETURNS tagging.tagset
AS 'MODULE_PATHNAME', 'tagging_canonical_tags_of_list' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_tags(text, text) IS
    'The set of the tags that a list of names leads to, through synonyms and pinned spellings.';

CREATE OR REPLACE FUNCTION tagging.canonical_tags(tenant text, tags text[]) RETURNS tagging.tagset
AS 'MODULE_PATHNAME', 'tagging_canonical_tags_of_array' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_tags(text, text[]) IS
    'The set of the tags that an array of names leads to, through synonyms and pinned spellings.';

CREATE OR REPLACE FUNCTION tagging.canonical_query(tenant text, query text) RETURNS tagging.tagquery
AS 'MODULE_PATHNAME', 'tagging_canonical_query' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_query(text, text) IS
    'A query for a tagset column, in which each name also matches its tag''s public synonyms and former names.';

CREATE OR REPLACE FUNCTION tagging.canonical_query(tenant text, query text, scopes text[]) RETURNS tagging.tagquery
AS 'MODULE_PATHNAME', 'tagging_canonical_query' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.canonical_query(text, text, text[]) IS
    'The same with the names that a user sees in these scopes. With ''{*}'' it has every name of each tag.';
