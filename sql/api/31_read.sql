CREATE OR REPLACE FUNCTION tagging.tags_of(
    tenant text, items text[],
    scopes text[] = NULL, viewer text = NULL, permit text = NULL, min_confidence float8 = NULL,
    implied boolean = false)
RETURNS TABLE (item text, tag text, name text, source text, confidence float8, added_by text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_tags_of' LANGUAGE c STABLE ROWS 100;
COMMENT ON FUNCTION tagging.tags_of IS
    'The tags of some items, item by item: people''s tags in order, then machine tags, then implied tags if asked for.';

CREATE OR REPLACE FUNCTION tagging.suggest(
    tenant text, prefix text = '', sort text = 'popular', max_rows bigint = 10,
    scopes text[] = NULL, viewer text = NULL)
RETURNS TABLE (tag text, name text, items bigint, matched text)
AS 'MODULE_PATHNAME', 'tagging_suggest' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.suggest IS
    'Autocomplete: the tags with a word of a name or synonym that starts as typed. sort is popular or recent.';

CREATE OR REPLACE FUNCTION tagging.permit_all(tenant text, viewer text, items text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN items;
COMMENT ON FUNCTION tagging.permit_all IS
    'A permit function that allows every restricted item, for an application that checks them itself.';
