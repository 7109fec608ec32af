"""Seeded random changes of every kind, for tests that compare two accounts of the same tenant."""

import random

import psycopg

TAGS = [f"Tag {n}" for n in range(14)]
ACTORS = [None, "ann", "bob"]
SCOPES = ["", "red", "blue"]

# What a random call may rightly be refused with: bad argument, policy, missing, taken, too late, and conflicts.
REFUSALS = {"22023", "23514", "42704", "42710", "55000", "40P01"}

TAGGINGS = """SELECT tenant, item, tag, name, scope, restricted, source, confidence, state, added_by,
                     to_json(added_at) #>> '{}' FROM tagging.taggings"""


class Workload:
    def __init__(self, seed, tenants=("acme", "globex"), items=40):
        self.random = random.Random(seed)
        self.tenants = tenants
        self.items = items

    def next_call(self):
        """A function's name, its positional arguments and its named ones."""
        pick = self.random.choice
        item, tags = f"post:{self.random.randrange(self.items)}", self.random.sample(TAGS, pick([1, 2, 3]))
        tags = [pick([tag, tag, tag, tag.replace(" ", "_")]) for tag in tags]
        by = {"actor": pick(ACTORS)}
        model = {"source": "ml_model", "confidences": [pick([0.5, 0.92, 0.99]) for _ in tags]}
        placed = pick([{}, {"scope": pick(SCOPES)}])
        weighted = [
            (40, "add_tags", [item, tags], by | placed),
            (10, "set_tags", [item, tags], by | placed),
            (8, "set_tags", [item, tags], model | placed),
            (12, "remove_tags", [item, tags], by | {"only_own": by["actor"] is not None and pick([False, True])}),
            (6, "move_item", [item, pick(SCOPES)], {}),
            (2, "restrict_item", [item, pick([False, True])], {}),
            (3, "delete_item", [item], {}),
            (2, "rename_tag", [tags[0], pick([tags[0].upper(), f"Name {self.random.randrange(50)}"])], by),
            (2, "merge_tags", self.random.sample(TAGS, 2), by),
            (5, "undo_merge", [self.random.randint(1, 12)], {}),
            (2, "add_implication", self.random.sample(TAGS[:6], 2), by),
            (4, "remove_implication", self.random.sample(TAGS[:6], 2), by),
            (1, "split_tag", tags[:1], by),
            (1, "delete_tag", tags[:1], {}),
            (1, "upsert_tag", tags[:1], {"description": item}),
            (0.5, "hide_tag", tags[:1], {}),
            (1, "unhide_tag", tags[:1], {}),
            (0.5, "move_scope", self.random.sample(SCOPES, 2), {}),
            (0.2, "delete_scope", ["blue"], {}),
            (0.4, "forget_actor", ["bob"], {"delete_taggings": pick([False, True])}),
            (0.6, "define_group", [pick(["tag 1", "name"]), pick(["replace", "replace", "reject"]), True], by),
            (0.3, "drop_group", ["tag 1"], {}),
            (1, "retag", [pick([pick(TAGS), "UNTAGGED"]), tags[:1], tags[1:]], by | {"scopes": ["red"]}),
            (1, "configure", [], {"merge_undo_days": pick([0, 30, 30])}),
        ]
        [(_, function, positional, named)] = self.random.choices(weighted, [call[0] for call in weighted])
        return function, [pick(self.tenants), *positional], named

    def step(self, db):
        function, positional, named = self.next_call()
        return outcome_of(lambda: db.call(function, *positional, **named))


def outcome_of(call):
    """The call's rows, or the SQLSTATE with which it was rightly refused."""
    try:
        return call()
    except psycopg.Error as error:
        if error.sqlstate not in REFUSALS:
            raise
        return error.sqlstate


def rows_by_table(db, tenant):
    tables = db.column("""SELECT attrelid::regclass::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                          WHERE attname = 'tenant_id' AND relkind = 'r'
                            AND relname NOT IN ('postings', 'log', 'folds', 'move_notes')""")
    return {table: db.column(f"""SELECT (to_jsonb(t) - 'tenant_id')::text FROM {table} t
                                 WHERE tenant_id = (SELECT id FROM tagging_internal.tenants WHERE name = %s)
                                 ORDER BY 1""", [tenant]) for table in tables}


def everything_of(db, tenant):
    """All that is stored of a tenant, but for its id, its events and the posting index."""
    own_row = db.value("SELECT to_jsonb(t) - 'id' FROM tagging_internal.tenants t WHERE name = %s", [tenant])
    return rows_by_table(db, tenant) | {"tenant": own_row}


def fill_every_table(db, tenant):
    """Gives a tenant rows in each table, and more items than one page of an export holds."""
    db.execute("""CREATE TEMP TABLE bulk AS SELECT 'bulk:' || n AS item, 'Bulk ' || n % 7 AS tag
                  FROM generate_series(1, 4500) n""")
    db.execute("ALTER TABLE bulk ADD tenant text")
    db.execute("UPDATE bulk SET tenant = %s", [tenant])
    db.call("import", "bulk")
    db.execute("DROP TABLE bulk")
    db.call("configure", tenant, auto_apply_confidence=0.1 + 0.7, flags_to_hide=1, rate_limit=100000)
    db.call("add_tags", tenant, 'Ünï:"\\\n', ["Rude", "Old", "New", "bulk_1"], actor="ann")
    db.call("define_field", tenant, "words", "tsvector")
    db.call("set_fields", tenant, "bulk:7", '{"words": "slow:1A index:2", "created_at": "2020-01-01"}')
    db.call("merge_tags", tenant, "old", "new")
    db.call("add_implication", tenant, "bulk 2", "new")
    db.call("flag_tag", tenant, "rude", "cy")
    db.call("block_tags", tenant, ["spam"])
    db.call("set_allowlist", tenant, "ticket", ["New"])
    db.call("define_group", tenant, "bulk_", "reject")
    db.call("add_tags", tenant, "deleted", [], scope="")
    db.call("delete_item", tenant, "deleted")
    assert [table for table, rows in rows_by_table(db, tenant).items() if not rows] == []
