"""Random sets and queries: an index scan, a sequential scan and plain Python agree."""

import random
import re

import pytest
from psycopg import errors, sql

from database import Database

# Spellings by identity. The oracle knows no more of the normalizer than this.
SPELLINGS = {
    "nodejs": ["Node.js", "node js"], "node": ["Node"], "c": ["C"], "c++": ["C++"], "r&b": ["R & B"],
    "null": ["NULL"], "and": ["AND"], "猫": ["猫"], "p:high": ["P : High"], "p:low": ["p:low"], '"': ['"'],
    "artoil": ["art/oil"], "artist": ["artist"], "art": ["Art"],
    "𠀀" * 255: ["𠀀" * 255], "𠀁" * 255: ["𠀁" * 255],
} | {f"t{number}": [f"t{number}", f"T-{number}"] for number in range(10000)}
IDENTITIES = list(SPELLINGS)
PREFIXES = ["node", "c", "p:", "t", "t1", "t99", "art", "𠀀", "zzz"]
TESTS = {
    "@>": lambda tags, given: tags >= given,
    "<@": lambda tags, given: tags <= given,
    "&&": lambda tags, given: not tags.isdisjoint(given),
    "=": lambda tags, given: tags == given,
}
# The list leaves out some tags in use, and names one that no row has. Some rows have more than 16 of its tags.
COMMON = [SPELLINGS[tag][-1] for tag in IDENTITIES[:28] if tag not in {"c", "art", "t1", "𠀁" * 255}] + ["unused"]
OPTIONS = {"plain": "pairs = false", "pairs": "pairs = true", "common": f"common = '{', '.join(COMMON)}'"}


def random_set(rng, sizes):
    size = rng.choice(sizes)
    return frozenset(rng.sample(IDENTITIES[:max(24, size + 8)], size))


def spelled(rng, tags):
    return [rng.choice(SPELLINGS[tag]) for tag in sorted(tags)]


def random_query(rng, depth):
    """Its text, and a function that tells whether a set matches."""
    leaves = ["name"] * 6 + ["prefix", "prefix", "words", "all", "many"]
    kind = rng.choice(leaves if depth == 0 else ["name", "not", "and", "and", "or"])
    if kind == "name":
        tag = rng.choice(IDENTITIES[:26])
        return '"{}"'.format(rng.choice(SPELLINGS[tag]).replace('"', '""')), lambda tags: tag in tags
    if kind == "prefix":
        prefix = rng.choice(PREFIXES)
        matching = {tag for tag in IDENTITIES if tag.startswith(prefix)}
        return f"{prefix}*", lambda tags: not matching.isdisjoint(tags)
    if kind == "words":
        return "art/*", lambda tags: "artoil" in tags
    if kind == "many":
        many = [f"t{number}" for number in rng.sample(range(600), 300)]
        if rng.random() < 0.5:
            return f"({' | '.join(many)})", lambda tags: not tags.isdisjoint(many)
        return f"(!{' & !'.join(many)})", lambda tags: tags.isdisjoint(many)
    if kind == "all":
        return "*", lambda tags: True
    if kind == "not":
        text, holds = random_query(rng, depth - 1)
        return f"!{text}", lambda tags: not holds(tags)
    texts, tests = zip(*(random_query(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 4))))
    joiner, combine = (" & ", all) if kind == "and" else (" | ", any)
    return f"({joiner.join(texts)})", lambda tags: combine(holds(tags) for holds in tests)


def random_condition(rng, rows):
    """SQL, its parameter, and the oracle."""
    operator = rng.choice([*TESTS, "@>", "@@", "@@", "@@"])
    if operator == "@@":
        text, holds = random_query(rng, 3)
        return "tags @@ %s", text, holds
    if rng.random() < 0.2:
        tags = rng.sample(IDENTITIES[:10], 3)
        return (f"tags {operator} ANY (%s::{rng.choice(['text', 'varchar', 'tagging.tag'])}[])", spelled(rng, tags),
                lambda own: any(TESTS[operator](own, {tag}) for tag in tags))
    given = rng.choice([random_set(rng, [0, 1, 2, 2, 3, 3, 4, 16, 17, 300]), rng.choice(rows) or frozenset()])
    return f"tags {operator} %s::text[]", spelled(rng, given), lambda tags: TESTS[operator](tags, given)


def insert(db, rng, rows, first):
    with db.cursor().copy("COPY posts (id, tags) FROM STDIN") as copy:
        for number, tags in enumerate(rows, first):
            copy.write_row([number, None if tags is None else spelled(rng, tags)])


@pytest.mark.parametrize("pending", [False, True], ids=["merged", "pending"])
@pytest.mark.parametrize("form", OPTIONS)
def test_index_scan_sequential_scan_and_oracle_agree(database, db, form, pending):
    rng = random.Random(2 * list(OPTIONS).index(form) + pending)
    rows = [random_set(rng, [0, 1, 2, 3, 3, 5, 8, 15, 16, 17, 20]) for _ in range(600)]
    rows += [None] * 10 + [random_set(rng, [size]) for size in (400, 10000)]
    rng.shuffle(rows)
    db.execute("CREATE TABLE posts (id int, tags tagging.tagset) WITH (autovacuum_enabled = off)")
    insert(db, rng, rows[:300], 0)
    db.execute(f"""CREATE INDEX by_tags ON posts USING gin (tags tagging.tagset_ops ({OPTIONS[form]}))
                   WITH (fastupdate = {pending}, gin_pending_list_limit = 100000)""")
    insert(db, rng, rows[300:], 300)

    by_index = database.connect(settings={"enable_seqscan": "off"})
    by_heap = database.connect(settings={"enable_bitmapscan": "off"})
    telling = 0
    for _ in range(150):
        conditions, parameters, oracles = zip(*(random_condition(rng, rows) for _ in range(rng.choice([1, 1, 1, 2]))))
        query = f"SELECT id FROM posts WHERE {' AND '.join(conditions)} ORDER BY id"
        expected = [n for n, tags in enumerate(rows) if tags is not None and all(holds(tags) for holds in oracles)]
        plan = str(by_index.rows(f"EXPLAIN {query}", parameters))
        assert "by_tags" in plan or "One-Time Filter: false" in plan  # two equalities may rule each other out
        assert by_index.column(query, parameters) == expected, (query, parameters)
        assert by_heap.column(query, parameters) == expected, (query, parameters)
        telling += 0 < len(expected) < 602
    assert telling > 75
    assert (db.value("SELECT gin_clean_pending_list('by_tags')") > 0) == pending


@pytest.fixture(scope="module")
def many_posts(cluster):
    """Enough rows for posting trees, lossy bitmaps and a sample that is not the whole table."""
    database = Database(cluster)
    db = database.connect(settings={"enable_seqscan": "off"})
    db.execute("""
        CREATE TABLE posts AS
        SELECT id, CASE WHEN id % 11 > 0 THEN ARRAY(SELECT 'of' || d FROM unnest('{2,3,5,7,97}'::int[]) d
                                                    WHERE id % d = 0) || ('own' || id) END::tagging.tagset AS tags
        FROM generate_series(1, 100000) id;
        CREATE INDEX ON posts USING gin (tags);
        ANALYZE posts""")
    yield db
    database.drop()


CONDITIONS = {
    "tags @> 'of2'": "id % 2 = 0",
    "tags @> 'of97'": "id % 97 = 0",
    "'of3, of5' <@ tags": "id % 15 = 0",
    "tags && 'of5, of7'": "id % 5 = 0 OR id % 7 = 0",
    "tags @@ 'of2 & !of3'": "id % 2 = 0 AND id % 3 > 0",
    "tags @> ANY ('{OF 5,of97}'::text[])": "id % 5 = 0 OR id % 97 = 0",
    "tags @@ ANY ('{of2 -of3,of97}'::text[])": "id % 2 = 0 AND id % 3 > 0 OR id % 97 = 0",
    "tags @@ 'of97 | of/*'": "id % 97 = 0",
    "tags @@ '!of*'": "id % 2 > 0 AND id % 3 > 0 AND id % 5 > 0 AND id % 7 > 0 AND id % 97 > 0",
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_estimates_are_within_a_factor_of_two(many_posts, condition):
    actual = many_posts.value(f"SELECT count(*) FROM posts WHERE id % 11 > 0 AND ({CONDITIONS[condition]})")
    plan = many_posts.column(f"EXPLAIN SELECT * FROM posts WHERE {condition}")[0]
    assert actual / 2 < int(re.search(r"rows=(\d+)", plan)[1]) < actual * 2


def test_thousands_of_alternatives_are_found(many_posts):
    many_posts.execute("RESET work_mem")
    names = [f"own{number}" for number in range(1, 9999)]
    for condition, oracle in [
        ("tags && %s::text[]", "id < 9999"),
        ("tags <@ (%s::text[] || '{of2}')", "id < 9999 AND id % 3 > 0 AND id % 5 > 0 AND id % 7 > 0 AND id % 97 > 0"),
        ("tags @@ tagging.query('{of2}', none_of => %s)", "id >= 9999 AND id % 2 = 0"),
    ]:
        assert (many_posts.rows(f"SELECT count(*), sum(id) FROM posts WHERE {condition}", [names])
                == many_posts.rows(f"SELECT count(*), sum(id) FROM posts WHERE id % 11 > 0 AND {oracle}"))


@pytest.mark.parametrize("work_mem", ["64kB", "4MB"])
def test_answers_hold_when_bitmaps_turn_lossy(many_posts, work_mem):
    many_posts.execute(f"SET work_mem = '{work_mem}'")
    for condition, oracle in CONDITIONS.items():
        assert (many_posts.rows(f"SELECT count(*), sum(id) FROM posts WHERE {condition}")
                == many_posts.rows(f"SELECT count(*), sum(id) FROM posts WHERE id % 11 > 0 AND ({oracle})"))


def index_pages_read(db, condition):
    [plan] = db.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT * FROM posts WHERE {condition}")
    [scan] = plan["Plan"]["Plans"]
    return scan["Shared Hit Blocks"] + scan["Shared Read Blocks"]


def test_a_list_of_common_tags_spares_their_long_lists_after_a_reindex_and_a_restore(database, db, make_database):
    db.execute("""
        CREATE TABLE posts AS
        SELECT id, ARRAY[CASE WHEN id % 2 = 0 OR id % 9999 = 0 THEN 'Node.js' END,
                         CASE WHEN id % 2 = 1 THEN 'R & B' END]::tagging.tagset AS tags
        FROM generate_series(1, 100000) id;
        CREATE INDEX plain ON posts USING gin (tags)""")
    conditions = ["tags @> 'nodejs, r&b'", """tags @@ 'nodejs & "r&b" & !other'"""]
    db = database.connect(settings={"enable_seqscan": "off"})
    usual = min(index_pages_read(db, condition) for condition in conditions)

    def assert_pairs_are_used(db):
        for condition in conditions:
            assert db.column(f"SELECT id FROM posts WHERE {condition} ORDER BY id") == [*range(9999, 100000, 19998)]
            assert index_pages_read(db, condition) < usual / 2

    db.execute(r"""DROP INDEX plain; CREATE INDEX paired ON posts
                   USING gin (tags tagging.tagset_ops (common = ' NODE JS，R&B, "it''s, = \ 猫",'))""")
    assert_pairs_are_used(db)
    for command in "REINDEX INDEX paired", "REINDEX INDEX CONCURRENTLY paired":
        db.execute(command)
        assert_pairs_are_used(db)
    restored = make_database(extension=False)
    restored.psql(database.run("pg_dump"))
    copy = restored.connect(settings={"enable_seqscan": "off"})
    assert_pairs_are_used(copy)
    definition = "SELECT pg_get_indexdef('paired'::regclass)"
    assert copy.value(definition) == db.value(definition)


def test_a_connection_with_the_released_library_writes_no_row_without_its_pairs(make_released_cluster):
    server = make_released_cluster()
    database = Database(server)
    old = database.connect()
    old.execute("CREATE TABLE posts AS SELECT 'a, b'::tagging.tagset AS tags")
    server.installation.install_checkout()
    new = database.connect(settings={"enable_seqscan": "off"})
    create = "CREATE INDEX ON posts USING gin (tags tagging.tagset_ops (common = 'a, b'))"
    with pytest.raises(errors.InvalidParameterValue, match="common"):
        new.execute(create)
    new.execute("ALTER EXTENSION tagging UPDATE")
    new.execute(create)
    with pytest.raises(errors.UndefinedFunction):
        old.execute("INSERT INTO posts VALUES ('a, b')")
    assert new.value("SELECT count(*) FROM posts WHERE tags @> 'a, b'") == 1


def test_a_parallel_aggregate_gathers_every_tag(many_posts):
    with many_posts.transaction():
        many_posts.execute("""SET LOCAL enable_seqscan = on; SET LOCAL parallel_setup_cost = 0;
                              SET LOCAL min_parallel_table_scan_size = 0""")
        query = "SELECT tagging.tagset_agg(tags & 'of2, of97, own1, own100000, other')::text FROM posts"
        assert "Partial Aggregate" in str(many_posts.rows(f"EXPLAIN {query}"))
        assert many_posts.value(query) == "{of2,of97,own1,own100000}"


def test_any_of_some_texts_uses_an_index(db):
    db.execute("""
        CREATE TABLE topics AS
        SELECT n, ('T-' || n)::tagging.tag AS tag, ('T-' || n)::tagging.tagset AS tags FROM generate_series(1, 5000) n;
        CREATE INDEX ON topics (tag);
        CREATE INDEX ON topics USING gin (tags);
        ANALYZE topics""")
    # As texts these are in another order than as tags, and two are the same tag.
    names = ["t_30", "T 4000", "t2", "t30", "nosuch", None]
    for mode in "force_custom_plan", "force_generic_plan":
        db.execute(f"SET plan_cache_mode = {mode}; DEALLOCATE ALL")
        for number, test in enumerate(["tag = ANY ($1)", "tags @> ANY ($1)", "tag = ANY ($1) AND tag > 't1'"]):
            db.execute(f"PREPARE q{number} (text[]) AS SELECT n FROM topics WHERE {test} ORDER BY tag")
            execute = sql.SQL(f"EXECUTE q{number} ({{}})").format(names).as_string(db)
            assert db.column(execute) == [2, 30, 4000]
            assert any("Index Cond" in line and "ANY" in line for line in db.column(f"EXPLAIN {execute}"))
