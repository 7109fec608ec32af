-- What the model should hold, in the plainest tables. Nothing here calls or reads the extension.
CREATE SCHEMA oracle;

-- Orders an item's taggings.
CREATE SEQUENCE oracle.clock;

-- An item's creation is known only as the microseconds around it, since concurrent writes overlap.
CREATE FUNCTION oracle.microseconds(moment timestamptz) RETURNS bigint IMMUTABLE
RETURN extract(epoch FROM moment) * 1e6;

CREATE TABLE oracle.tags (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant text NOT NULL,
    slug text COLLATE "C" NOT NULL,
    name text NOT NULL,
    listed boolean NOT NULL DEFAULT false
);

-- Each tag's own name, and its synonyms.
CREATE TABLE oracle.names (
    tenant text,
    identity text COLLATE "C",
    tag_id bigint NOT NULL,
    is_private boolean NOT NULL DEFAULT false,
    PRIMARY KEY (tenant, identity)
);

CREATE TABLE oracle.items (
    tenant text,
    item text COLLATE "C",
    scope text,
    restricted boolean NOT NULL,
    born_from bigint NOT NULL,
    born_until bigint NOT NULL,
    score bigint,
    status text COLLATE "C",
    PRIMARY KEY (item, tenant)
);

CREATE TABLE oracle.applications (
    tenant text NOT NULL,
    item text COLLATE "C" NOT NULL,
    tag_id bigint NOT NULL,
    source text NOT NULL,
    actor text,
    position bigint NOT NULL DEFAULT nextval('oracle.clock'),
    added_from timestamptz NOT NULL DEFAULT now(),
    added_until timestamptz NOT NULL DEFAULT clock_timestamp(),
    spelling text
);
CREATE INDEX ON oracle.applications (item);
CREATE INDEX ON oracle.applications (tag_id);

-- An implication has a row for each of its two tags, so that a merge rewrites them as it does taggings.
CREATE TABLE oracle.rule_ends (
    tenant text, rule bigint, is_implied boolean, tag_id bigint, trail bigint[] NOT NULL DEFAULT '{}');

CREATE VIEW oracle.implications AS
SELECT DISTINCT a.tenant, a.tag_id, b.tag_id AS implied_id
FROM oracle.rule_ends a JOIN oracle.rule_ends b USING (rule) WHERE b.is_implied AND NOT a.is_implied;

CREATE RECURSIVE VIEW oracle.closure (tag_id, implied_id) AS
SELECT tag_id, implied_id FROM oracle.implications
UNION
SELECT c.tag_id, i.implied_id FROM closure c JOIN oracle.implications i ON i.tag_id = c.implied_id;

-- Each tagging, once for its own tag and once for each that it implies.
CREATE VIEW oracle.carried AS
SELECT tenant, item, tag_id, position, added_from, added_until, false AS is_implied FROM oracle.applications
UNION ALL
SELECT tenant, item, implied_id, position, added_from, added_until, true
FROM oracle.applications JOIN oracle.closure USING (tag_id);

-- Right for the names that the simulation uses: ASCII words, with no two numbers side by side.
CREATE FUNCTION oracle.slug(name text) RETURNS text IMMUTABLE
RETURN translate(lower(trim(name) COLLATE "C"), ' _', '--');

CREATE FUNCTION oracle.identity(name text) RETURNS text IMMUTABLE
RETURN replace(oracle.slug(name), '-', '');

-- Hyphens count in neither, except that one at the end of the prefix must be in the slug too.
CREATE FUNCTION oracle.has_prefix(slug text, prefix text) RETURNS boolean IMMUTABLE
RETURN slug ~ ('^' || regexp_replace(oracle.identity(prefix), '(.)', '-?\1', 'g')
               || CASE WHEN oracle.slug(prefix) LIKE '%-' THEN '-' ELSE '' END);

CREATE FUNCTION oracle.remembered(typed text, tag oracle.tags) RETURNS text IMMUTABLE
RETURN CASE WHEN lower(trim(typed)) NOT IN (lower(tag.name), tag.slug) THEN typed END;

CREATE FUNCTION oracle.find(tenant text, name text) RETURNS bigint STABLE
RETURN (SELECT tag_id FROM oracle.names n WHERE n.tenant = find.tenant AND n.identity = oracle.identity(name));

CREATE FUNCTION oracle.find_or_create(tenant text, name text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    tag bigint := oracle.find(tenant, name);
BEGIN
    IF tag IS NULL THEN
        INSERT INTO oracle.tags (tenant, slug, name) VALUES (tenant, oracle.slug(name), trim(name))
        RETURNING id INTO tag;
        INSERT INTO oracle.names VALUES (tenant, oracle.identity(name), tag);
    END IF;
    RETURN tag;
END
$$;

CREATE FUNCTION oracle.permits(viewer text, item text) RETURNS boolean IMMUTABLE
RETURN hashtext(viewer || item) % 2 = 0;

-- A product's permission check, for the argument "permit".
CREATE FUNCTION oracle.permit_some(tenant text, viewer text, items text[]) RETURNS text[] IMMUTABLE
RETURN ARRAY(SELECT item FROM unnest(items) item WHERE oracle.permits(viewer, item));

CREATE FUNCTION oracle.seen_items(tenant text, scopes text[] = NULL, viewer text = NULL, permit text = NULL,
                                  item_types text[] = NULL, within text[] = NULL, filter jsonb = NULL)
RETURNS SETOF oracle.items LANGUAGE sql STABLE AS $$
    SELECT * FROM oracle.items i
    WHERE i.tenant = $1
      AND (i.scope IS NULL OR i.scope = ANY (scopes) OR '*' = ANY (scopes))
      AND (NOT i.restricted OR permit = 'tagging.permit_all'
           OR permit = 'oracle.permit_some' AND oracle.permits(viewer, i.item))
      AND (item_types IS NULL OR EXISTS (SELECT FROM unnest(item_types) t WHERE starts_with(i.item, t || ':')))
      AND (within IS NULL OR i.scope = ANY (within))
      AND (filter -> 'status' IS NULL OR i.status IS NOT DISTINCT FROM filter ->> 'status')
      AND (filter -> 'score' IS NULL OR i.score > (filter -> 'score' ->> '>')::bigint)
$$;

CREATE FUNCTION oracle.seen_tags(tenant text, scopes text[])
RETURNS TABLE (id bigint, slug text, name text, items bigint) LANGUAGE sql STABLE AS $$
    SELECT t.id, t.slug, t.name, coalesce(used.items, 0)
    FROM oracle.tags t
    LEFT JOIN (SELECT tag_id, count(DISTINCT item) AS items
               FROM oracle.carried JOIN oracle.seen_items($1, scopes) USING (tenant, item)
               GROUP BY tag_id) used ON used.tag_id = t.id
    WHERE t.tenant = $1 AND (t.listed OR used.items > 0)
$$;
