"""A tracked table, random SQL to run on it, and the check that its items say what plain SQL says."""

import random
from datetime import datetime, timedelta, timezone

import psycopg

from list_pages import WORDS, ListPages

TENANTS = ["a", "b"]
TAGS = ["red", "green", "blue", "rare", "size:s", "size:m"]
START = datetime(2020, 1, 1, tzinfo=timezone.utc)
KEYS, AUTHORS = 600, 30
VALUES = {
    "score": lambda chance: chance.randrange(-3, 40),
    "author": lambda chance: chance.randrange(AUTHORS),
    "status": lambda chance: chance.choice(["open", "closed", "Open", ""]),
    "created_at": lambda chance: START + timedelta(days=chance.randrange(1000)),
}
DRAWN = "labels, score, status, body, author"

# No two rows have the same age, so their order does not depend on when each was written. The column pinned is not
# tracked. It says which rows were given a tag of source admin, which must then stay with them.
SCHEMA = f"""
    CREATE SEQUENCE ticks;
    CREATE FUNCTION some_time() RETURNS timestamptz
    RETURN '{START}'::timestamptz + floor(random() * 1000) * interval '24 hours' + nextval('ticks') * interval '1 us';
    CREATE FUNCTION some_labels() RETURNS text[] RETURN nullif(ARRAY(
        SELECT CASE WHEN random() < 0.2 THEN upper(tag) ELSE tag END
        FROM unnest(ARRAY{TAGS + ["red"]}) tag
        WHERE random() < CASE tag WHEN 'rare' THEN 0.02 ELSE 0.3 END), '{{blue}}');
    CREATE FUNCTION some_body() RETURNS text
    RETURN (SELECT string_agg(word, ' ' ORDER BY random()) FROM unnest(ARRAY{WORDS}) word WHERE random() < 0.3);
    CREATE TABLE authors (id integer PRIMARY KEY);
    INSERT INTO authors SELECT generate_series(0, {AUTHORS});
    CREATE TABLE posts (
        org text, id bigint, labels text[] DEFAULT some_labels(), score integer DEFAULT nullif(floor(random() * 40), 7),
        status text COLLATE "C" DEFAULT ('{{open,open,closed,""}}'::text[])[floor(random() * 5)],
        body text DEFAULT some_body(), words tsvector GENERATED ALWAYS AS (to_tsvector('simple', body)) STORED,
        author integer DEFAULT floor(random() * {AUTHORS}) REFERENCES authors ON DELETE CASCADE ON UPDATE SET NULL,
        created_at timestamptz DEFAULT some_time(), pinned boolean DEFAULT false, PRIMARY KEY (org, id) %s) %s;
    CREATE VIEW expected AS
    SELECT org, ('posts:' || id) COLLATE "C" AS item, id AS arrival, created_at, score, status, author, words,
           ARRAY(SELECT lower(label) FROM unnest(labels) label UNION SELECT 'pinned' WHERE pinned) AS tags
    FROM posts"""
PARTITIONS = {"low": "FROM (MINVALUE) TO (200)", "middle": "FROM (200) TO (400)", "high": "FROM (400) TO (MAXVALUE)"}
TRACK = """SELECT tagging.track('posts', tenant_column => 'org', tags_column => 'labels',
                                created_column => 'created_at', field_columns => '{score,status,author,words}')"""


def create(db, partitioned, seed):
    db.execute(SCHEMA % (("", "PARTITION BY RANGE (id)") if partitioned else ("DEFERRABLE", "")))
    for name, bounds in PARTITIONS.items() if partitioned else ():
        db.execute(f"CREATE TABLE {name} PARTITION OF posts FOR VALUES {bounds}")
    db.execute("SELECT setseed(%s)", [random.Random(seed).random()])
    db.execute("INSERT INTO posts (org, id) SELECT org, n FROM unnest(%s::text[]) org, generate_series(1, %s, 2) n",
               [TENANTS, KEYS])
    db.execute(TRACK)


class Writer:
    """Each method that is a step runs some SQL. A statement may fail on a taken key, which changes nothing."""

    def __init__(self, db, seed, partitioned, alone=True):
        self.db, self.chance, self.partitioned = db, random.Random(seed), partitioned
        db.execute("SELECT setseed(%s)", [self.chance.random()])
        self.steps = [self.insert, self.copy, self.merge, self.update, self.update, self.delete, self.rekey, self.pin,
                      self.cascade, self.replace, self.savepoint, self.upsert if partitioned else self.swap] * 6
        if alone:
            self.steps += [self.truncate, self.mend] + [self.detach, self.drop_partition] * partitioned

    def span(self):
        first = self.chance.randrange(KEYS)
        return first, first + self.chance.choice([0, 0, 2, 5, 40, 150])

    def rows(self):
        return "org = '{}' AND id BETWEEN {} AND {}".format(self.chance.choice(TENANTS), *self.span())

    def keys(self):
        return "SELECT '{}' AS org, generate_series({}, {}) AS id".format(self.chance.choice(TENANTS), *self.span())

    def free_keys(self):
        return f"{self.keys()} EXCEPT SELECT org, id FROM posts ORDER BY id"

    def assignments(self):
        columns = self.chance.sample([*DRAWN.split(", "), "created_at"], self.chance.choice([1, 1, 2, 6]))
        return ", ".join(f"{column} = DEFAULT" for column in columns)

    def insert(self):
        self.db.execute(f"INSERT INTO posts (org, id) {self.free_keys()}")

    def copy(self):
        keys = self.db.rows(self.free_keys())
        with self.db.cursor().copy("COPY posts (org, id) FROM STDIN") as copy:
            for key in keys:
                copy.write_row(key)

    def upsert(self):
        self.db.execute(f"INSERT INTO posts (org, id) {self.keys()} ON CONFLICT (org, id) DO UPDATE "
                        f"SET {self.assignments()}")

    def merge(self):
        self.db.execute(f"""MERGE INTO posts p USING ({self.keys()}) k ON (p.org, p.id) = (k.org, k.id)
                            WHEN MATCHED AND p.score < 10 THEN DELETE WHEN MATCHED THEN UPDATE SET {self.assignments()}
                            WHEN NOT MATCHED THEN INSERT (org, id) VALUES (k.org, k.id)""")

    def update(self):
        table = self.chance.choice(["posts", *PARTITIONS]) if self.partitioned else "posts"
        self.db.execute(f"UPDATE {table} SET {self.assignments()} WHERE {self.rows()}")

    def delete(self):
        self.db.execute(f"DELETE FROM posts WHERE {self.rows()} AND random() < 0.5")

    def replace(self):
        self.db.execute(f"""WITH gone AS (DELETE FROM posts WHERE {self.rows()} RETURNING org, id)
                            INSERT INTO posts (org, id) TABLE gone""")

    def rekey(self):
        org, step = self.chance.choice(TENANTS), self.chance.choice([0, 1, -200, 301])
        self.db.execute(f"""UPDATE posts p SET org = '{org}', id = id + {step}, {self.assignments()} WHERE {self.rows()}
                            AND NOT EXISTS (SELECT FROM posts WHERE (org, id) = ('{org}', p.id + {step}))""")

    def swap(self):
        first, last = self.span()
        change = self.chance.choice([f"id = {first + last} - id", "org = CASE org WHEN 'a' THEN 'b' ELSE 'a' END"])
        self.db.execute(f"UPDATE posts SET {change} WHERE id BETWEEN {first} AND {last}")

    def pin(self):
        self.db.execute(f"""WITH chosen AS (UPDATE posts SET pinned = true WHERE {self.rows()} RETURNING org, id)
                            SELECT FROM chosen,
                                        tagging.add_tags(org, 'posts:' || id, '{{pinned}}', source => 'admin')""")

    def cascade(self):
        author = self.chance.randrange(AUTHORS)
        self.db.execute(self.chance.choice([f"DELETE FROM authors WHERE id = {author}",
                                            f"UPDATE authors SET id = -nextval('ticks') WHERE id = {author}"]))
        self.db.execute(f"INSERT INTO authors VALUES ({author})")

    def savepoint(self):
        with self.db.transaction(force_rollback=self.chance.random() < 0.5):
            for _ in range(2):
                self.step()

    def truncate(self):
        self.db.execute(f"TRUNCATE {self.chance.choice(['posts', *PARTITIONS]) if self.partitioned else 'posts'}")
        self.insert()

    def mend(self):
        self.db.execute(f"""SET LOCAL session_replication_role = replica;
                            UPDATE posts SET {self.assignments()} WHERE {self.rows()};
                            DELETE FROM posts WHERE {self.rows()}; RESET session_replication_role;
                            SELECT tagging.track('posts')""")

    def detach(self):
        name = self.chance.choice(list(PARTITIONS))
        self.db.execute(f"""ALTER TABLE posts DETACH PARTITION {name};
                            UPDATE {name} SET pinned = false, {self.assignments()};
                            ALTER TABLE posts ATTACH PARTITION {name} FOR VALUES {PARTITIONS[name]}""")

    def drop_partition(self):
        name = self.chance.choice(list(PARTITIONS))
        self.db.execute(f"DROP TABLE {name}; CREATE TABLE {name} PARTITION OF posts FOR VALUES {PARTITIONS[name]}")

    def step(self):
        with self.db.transaction():
            self.chance.choice(self.steps)()

    def transaction(self):
        """Returns whether it committed."""
        try:
            with self.db.transaction():
                for _ in range(self.chance.randint(1, 3)):
                    self.step()
        except (psycopg.errors.SerializationFailure, psycopg.errors.DeadlockDetected, psycopg.errors.UniqueViolation,
                psycopg.errors.ForeignKeyViolation):
            return False
        return True


def check(db, chance, pages):
    """Compares every item, and then some random list pages. Returns how many rows those matched."""
    db.execute("SET TimeZone = UTC")
    assert db.rows("""SELECT tenant, item, i.created_at, fields,
                             ARRAY(SELECT tag FROM tagging.tags_of(tenant, ARRAY[item]) ORDER BY 1)
                      FROM tagging.items i ORDER BY 1, 2""") == db.rows("""
        SELECT org, item, created_at,
               jsonb_strip_nulls(jsonb_build_object('score', score, 'status', status, 'author', author,
                                                    'words', words)),
               ARRAY(SELECT unnest(tags) ORDER BY 1)
        FROM expected ORDER BY 1, 2""")
    assert db.call("verify") == []
    matched = 0
    for _ in range(pages):
        tenant = chance.choice(TENANTS)
        db.execute(f"""DROP TABLE IF EXISTS pg_temp.rows;
                       CREATE TEMP TABLE rows AS SELECT * FROM expected WHERE org = '{tenant}'""")
        matched += ListPages(db, chance, "rows", TAGS + ["pinned"], VALUES).check(tenant, [db])
    return matched
