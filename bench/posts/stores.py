"""The table posts: bare, tracked, with GIN on its array of tags, and beside a junction table.

The same SQL writes to each of them.
"""

from collections.abc import Iterable

from clients import Session, array
from dataset import OURS, Store
from generator import Shape
from peers import TAG_ID
from posts.rows import COLUMNS, Row, has_words, old_posts
from queries import TENANT

FIELDS = {"status": "text", "author": "bigint", "score": "bigint", "views": "bigint", "words": "tsvector"}


def copy_rows(session: Session, table: str, batches: Iterable[Iterable[Row]]) -> None:
    with session.connection.cursor().copy(f"COPY {table} ({', '.join(COLUMNS)}) FROM STDIN".encode()) as copy:
        for batch in batches:
            copy.write("".join("\t".join(row) + "\n" for row in batch))


def _fill_bare(session: Session, shape: Shape) -> None:
    # Nothing indexes or tracks "visits". The free space lets its updates stay on their page, and so skip the indexes.
    session.execute("""
        CREATE EXTENSION pg_prewarm;
        CREATE TABLE posts (created_at timestamptz, id int, author int, score int, views int, visits int DEFAULT 0,
                            tenant text COLLATE "C", scope text COLLATE "C", status text COLLATE "C",
                            tags text[] COLLATE "C", words tsvector) WITH (fillfactor = 90)""")
    copy_rows(session, "posts", old_posts(shape))
    session.execute("ALTER TABLE posts ADD PRIMARY KEY (id)")


def _fill_tracked(session: Session, shape: Shape) -> dict[str, float]:
    session.execute("CREATE EXTENSION tagging; SELECT pg_prewarm('posts')")
    owner = f"tenant => '{TENANT}'" if shape.tenants == 1 else "tenant_column => 'tenant', scope_column => 'scope'"
    fields = array(field for field in FIELDS if field != "words" or has_words(shape))
    return session.watch(f"""SELECT tagging.track('posts', {owner}, item_type => 'post', tags_column => 'tags',
                                                  created_column => 'created_at', field_columns => '{fields}')""")[1]


def _add_b_trees(session: Session, shape: Shape, with_array: bool) -> None:
    """One for each sort and each narrow filter. They cover the queries, so that a walk need not read the table."""
    if shape.tenants == 1:
        keys, read = ["score, id, status", "views, id, status", "author, id"], ["status", "author", "score", "views"]
    else:
        keys = ["tenant, score, id, status, scope", "tenant, views, id, status, scope", "tenant, id"]
        read = ["tenant", "scope", "status", "score", "views"]
    if with_array:
        read.append("tags")
    else:
        keys.append("id")  # for the join
    for key in keys:
        session.execute(f"CREATE INDEX ON posts ({key}) INCLUDE ({', '.join(c for c in read if c not in key)})")


def _fill_array(session: Session, shape: Shape) -> None:
    """One GIN index of two columns intersects them faster than two indexes would."""
    session.execute(f"""
        CREATE EXTENSION btree_gin;
        CREATE INDEX ON posts USING gin ({'tags, words' if has_words(shape) else 'tenant, tags'})
            WITH (fastupdate = off)""")
    _add_b_trees(session, shape, with_array=True)


def _fill_junction(session: Session, shape: Shape) -> None:
    """No read uses the array. It stays so that a trigger can turn the common edits into taggings."""
    session.execute(f"""
        SET work_mem = '512MB';
        CREATE TABLE tags AS
            SELECT (row_number() OVER (ORDER BY tenant, name))::int AS id, tenant, name
            FROM (SELECT DISTINCT tenant, unnest(tags) AS name FROM posts) AS names;
        ANALYZE tags;
        CREATE TABLE taggings AS
            SELECT tags.id AS tag_id, item_id
            FROM (SELECT id AS item_id, tenant, unnest(tags) AS name FROM posts) AS used JOIN tags USING (tenant, name);
        ALTER TABLE tags ADD PRIMARY KEY (id) INCLUDE (name), ADD UNIQUE (tenant, name) INCLUDE (id);
        ALTER TABLE tags ALTER id ADD GENERATED ALWAYS AS IDENTITY (START 1000000000);
        ALTER TABLE taggings ADD PRIMARY KEY (tag_id, item_id);
        CREATE INDEX ON taggings (item_id, tag_id);
        {TAG_ID};
        CREATE FUNCTION retag() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            DELETE FROM taggings WHERE item_id = OLD.id;
            INSERT INTO tags (tenant, name) SELECT NEW.tenant, unnest(NEW.tags) ON CONFLICT DO NOTHING;
            INSERT INTO taggings SELECT id, NEW.id FROM tags WHERE tenant = NEW.tenant AND name = ANY (NEW.tags);
            RETURN NULL;
        END $$;
        CREATE TRIGGER retag AFTER INSERT OR DELETE OR UPDATE OF tags ON posts FOR EACH ROW EXECUTE FUNCTION retag()""")
    _add_b_trees(session, shape, with_array=False)


BARE = Store("posts", None, _fill_bare)
TRACKED = Store(f"{OURS.name}_posts", BARE, _fill_tracked)
WITH_ARRAY = Store("posts_text[]", BARE, _fill_array)
WITH_JUNCTION = Store("posts_junction", BARE, _fill_junction)
