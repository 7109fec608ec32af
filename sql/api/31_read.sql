CREATE OR REPLACE FUNCTION tagging.tags_of(
    tenant text, items text[],
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    implied boolean = false)
RETURNS TABLE (item text, tag text, name text, source text, confidence float8, added_by text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_tags_of' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.tags_of IS
    'The tags on some items, in the order of the items: people''s tags in the order added, then machine tags.'
    ' With implied, the tags that those imply follow.';

CREATE OR REPLACE FUNCTION tagging.suggest(
    tenant text, prefix text = '', sort text = 'popular', max_rows bigint = 10,
    scopes text[] = NULL, viewer text = NULL)
RETURNS TABLE (tag text, name text, items bigint, matched text)
AS 'MODULE_PATHNAME', 'tagging_suggest' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.suggest IS
    'Autocomplete: the seen tags in whose names or synonyms words start as typed, by popular or recent.';

CREATE OR REPLACE FUNCTION tagging.permit_all(tenant text, viewer text, items text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN items;
COMMENT ON FUNCTION tagging.permit_all IS
    'A permit function that allows every restricted item, for a product that checks afterwards.';
