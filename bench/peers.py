"""The usual ways to keep tags in PostgreSQL: their tables, their indexes and their writes."""

from clients import Call, Session, array
from dataset import SOURCE, Store
from generator import Shape
from queries import Edit

JUNCTION_WRITES = """
    ALTER TABLE items ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
    ALTER TABLE tags ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
    CREATE TABLE outbox (seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at timestamptz DEFAULT now(),
                         tenant text, kind text, item text, tag_id int);

    CREATE FUNCTION add_tags(for_tenant text, item text, names text[], in_scope text)
    RETURNS TABLE (name text, outcome text) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
    #variable_conflict use_column
    DECLARE
        this_item int;
        this_tag int;
        added int[] = '{}';
    BEGIN
        INSERT INTO items (tenant, key, scope) VALUES (for_tenant, item, in_scope)
            ON CONFLICT (tenant, key) DO UPDATE SET scope = items.scope RETURNING id INTO this_item;
        -- In order of name, so that writers cannot deadlock on the counters.
        FOREACH name IN ARRAY ARRAY(SELECT n FROM unnest(names) AS n ORDER BY n COLLATE "C") LOOP
            SELECT id INTO this_tag FROM tags WHERE tenant = for_tenant AND tags.name = add_tags.name;
            IF NOT FOUND THEN
                INSERT INTO tags (uses, tenant, name) VALUES (0, for_tenant, add_tags.name)
                    ON CONFLICT (tenant, name) DO UPDATE SET uses = tags.uses RETURNING id INTO this_tag;
            END IF;
            INSERT INTO taggings VALUES (this_tag, this_item, now()) ON CONFLICT DO NOTHING;
            outcome = CASE WHEN FOUND THEN 'added' ELSE 'present' END;
            added = CASE WHEN FOUND THEN added || this_tag ELSE added END;
            RETURN NEXT;
        END LOOP;
        INSERT INTO outbox (tenant, kind, item, tag_id) SELECT for_tenant, 'tag_added', item, unnest(added);
        -- Last, so that the counters stay locked for the shortest time.
        FOREACH this_tag IN ARRAY added LOOP
            UPDATE tags SET uses = uses + 1 WHERE id = this_tag;
        END LOOP;
    END $$"""

# These speed up reads, and count against neither the load, the size nor the timed writes.
JUNCTION_READ_AIDS = """
    CREATE INDEX items_by_id ON items (id) INCLUDE (scope, key);
    CREATE INDEX tags_by_name ON tags (tenant, name) INCLUDE (uses, id);
    CREATE TABLE scope_uses AS
        SELECT tenant, tag AS name, scope, count(*)::int AS uses FROM source GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
    ALTER TABLE scope_uses ADD PRIMARY KEY (tenant, name, scope) INCLUDE (uses);
    CREATE FUNCTION count_use() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        INSERT INTO scope_uses
            SELECT tags.tenant, name, scope, CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END FROM tags, items
            WHERE tags.id = coalesce(NEW.tag_id, OLD.tag_id) AND items.id = coalesce(NEW.item_id, OLD.item_id)
            ON CONFLICT (tenant, name, scope) DO UPDATE SET uses = scope_uses.uses + excluded.uses;
        RETURN NULL;
    END $$;
    CREATE TRIGGER count_use AFTER INSERT OR DELETE ON taggings FOR EACH ROW EXECUTE FUNCTION count_use()"""
# Declared immutable, so that a custom plan sees the id, as if the client had looked it up in no time.
TAG_ID = """
    CREATE FUNCTION tag_id(text, text) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql
        AS 'BEGIN RETURN coalesce((SELECT id FROM tags WHERE tenant = $1 AND name = $2), 0); END'"""
LONE_TENANT_READ_AIDS = """
    CREATE INDEX items_by_scope ON items (scope, id);
    CREATE INDEX taggings_by_date ON taggings (tag_id, added_at, item_id)
        WHERE added_at IS NOT NULL  -- keeps it from misleading the planner in other queries"""
DROP_READ_AIDS = """DROP INDEX items_by_id, tags_by_name, items_by_scope, taggings_by_date;
                    DROP FUNCTION count_use CASCADE"""


def _fill_junction(session: Session, shape: Shape) -> dict[str, float]:
    session.execute("SELECT pg_prewarm('source')")
    seconds = session.execute("""
        SET work_mem = '512MB';
        CREATE TABLE tags AS
            SELECT (row_number() OVER (ORDER BY tenant, tag))::int AS id, count(*)::int AS uses, tenant, tag AS name
            FROM source GROUP BY tenant, tag;
        CREATE TABLE items AS
            SELECT (row_number() OVER (ORDER BY min(added_at)))::int - 1 AS id, tenant, item AS key,
                   min(scope) AS scope
            FROM source GROUP BY tenant, item;
        ANALYZE tags, items;
        CREATE TABLE taggings AS
            SELECT tags.id AS tag_id, items.id AS item_id, added_at
            FROM source
            JOIN tags ON (tags.tenant, tags.name) = (source.tenant, source.tag)
            JOIN items ON (items.tenant, items.key) = (source.tenant, source.item);
        ALTER TABLE tags ADD PRIMARY KEY (id), ADD UNIQUE (tenant, name);
        ALTER TABLE items ADD PRIMARY KEY (id), ADD UNIQUE (tenant, key);
        ALTER TABLE taggings ADD PRIMARY KEY (tag_id, item_id);
        CREATE INDEX ON taggings (item_id, tag_id)""")
    size = session.value("SELECT sum(pg_total_relation_size(t)) FROM unnest('{tags,items,taggings}'::regclass[]) t")
    session.execute(f"{JUNCTION_WRITES}; {JUNCTION_READ_AIDS}; {TAG_ID}; DROP TABLE source")
    if shape.tenants == 1:
        session.execute(LONE_TENANT_READ_AIDS)
    return {"seconds": seconds, "bytes": float(size)}


def _index_posts(session: Session, shape: Shape, tags: str) -> None:
    """With no pending list, which every read would have to scan."""
    by_tenant = "tenant, " if shape.tenants > 1 else ""
    session.execute(f"""
        CREATE EXTENSION btree_gin;
        ALTER TABLE posts ADD PRIMARY KEY ({by_tenant}id), ADD UNIQUE (tenant, key);
        ALTER TABLE posts ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
        CREATE INDEX ON posts USING gin ({by_tenant}{tags}) WITH (fastupdate = off)""")
    if shape.tenants == 1:
        session.execute("CREATE INDEX ON posts (scope, id)")


def _fill_text(session: Session, shape: Shape) -> None:
    session.execute("""
        SET work_mem = '1GB';
        CREATE TABLE posts AS
            SELECT split_part(min(item), ':', 2)::int AS id, min(tenant) AS tenant, min(item) AS key,
                   min(scope) AS scope, array_agg(tag) AS tags
            FROM source GROUP BY added_at ORDER BY added_at;
        DROP TABLE source""")
    _index_posts(session, shape, "tags")


def _fill_intarray(session: Session, shape: Shape) -> None:
    session.execute("""
        CREATE EXTENSION intarray;
        CREATE TABLE posts AS
            SELECT id, tenant, key, scope, tags FROM items
            JOIN (SELECT item_id AS id, sort(array_agg(tag_id)) AS tags FROM taggings GROUP BY 1) AS sets USING (id)
            ORDER BY id;
        DROP TABLE items, taggings, scope_uses""")
    _index_posts(session, shape, "tags gin__int_ops")


JUNCTION = Store("junction", SOURCE, _fill_junction)
TEXT_ARRAY = Store("text[]", SOURCE, _fill_text)
INTARRAY = Store("intarray", JUNCTION, _fill_intarray)

_UPSERT = """INSERT INTO posts (tenant, key, tags, scope) VALUES ($1, $2, {}, $4) ON CONFLICT (tenant, key)
             DO UPDATE SET tags = ARRAY(SELECT unnest(posts.tags) UNION SELECT unnest(excluded.tags))"""
_ADD = {
    JUNCTION: "SELECT name, outcome FROM add_tags($1, $2, $3, $4)",
    TEXT_ARRAY: _UPSERT.format("$3"),
    INTARRAY: """WITH named AS (INSERT INTO tags (uses, tenant, name) SELECT 0, $1::text, unnest($3::text[])
                                ON CONFLICT (tenant, name) DO UPDATE SET uses = tags.uses RETURNING id)
              """ + _UPSERT.format("ARRAY(SELECT id FROM named)"),
}
_REMOVE = {
    JUNCTION: """WITH gone AS (DELETE FROM taggings WHERE tag_id = tag_id($1, $3)
                               AND item_id = (SELECT id FROM items WHERE tenant = $1 AND key = $2) RETURNING tag_id)
                 UPDATE tags SET uses = uses - 1 WHERE id = (SELECT tag_id FROM gone)""",
    TEXT_ARRAY: "UPDATE posts SET tags = array_remove(tags, $3) WHERE tenant = $1 AND key = $2",
    INTARRAY: "UPDATE posts SET tags = array_remove(tags, tag_id($1, $3)) WHERE tenant = $1 AND key = $2",
}


def edit_call(peer: Store, edit: Edit) -> Call:
    if edit.adds:
        return _ADD[peer], edit.tenant, edit.item, array(edit.tags), edit.scope
    (tag,) = edit.tags
    return _REMOVE[peer], edit.tenant, edit.item, tag
