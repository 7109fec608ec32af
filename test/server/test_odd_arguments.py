"""Every public function, found in the catalog, takes odd arguments with an answer or with a proper error."""

import random

import psycopg

from traffic import ROUNDS, SEED

SETUP = """
    CREATE TABLE incoming AS
    SELECT 'acme' AS tenant, 'post:' || n AS item, tag, CASE WHEN n % 3 = 0 THEN 'team' END AS scope,
           n % 5 = 0 AS restricted, 'ann' AS added_by
    FROM generate_series(1, 40) n, unnest(ARRAY['java', 'python', 'old', 'topic ' || n % 4]) tag;
    SELECT tagging.import('incoming'), tagging.merge_tags('acme', 'old', 'python'),
           tagging.add_synonym('acme', 'jdk', 'java'), tagging.ack_events('indexer', 0),
           tagging.define_field('acme', 'java', 'bigint')"""

FUNCTIONS = """
    SELECT format('%s.%I', pronamespace::regnamespace, proname), prokind,
           ARRAY(SELECT format_type(type, NULL) FROM unnest(proargtypes) type), pronargdefaults,
           ARRAY(SELECT name FROM unnest(proargnames, proargmodes) a (name, mode)
                 WHERE coalesce(mode, 'i') IN ('i', 'b'))
    FROM pg_proc
    WHERE oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'e'
                  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'tagging'))
      AND pronamespace <> 'tagging_internal'::regnamespace AND pronargs > 0
    ORDER BY 1, 3"""

TEXTS = ["''", "' '", "'*'", "'a & ('", r"E'\x01'", r"'''; \ %s \"x'", "'ﷺ👩‍💻'", "repeat('é', 5000)", "'old'",
         "'nosuch'", "':'", "'a.b.c'", "'a.b.c.d'"]
ARRAYS = ["'{}'", "'{NULL}'", "'{\"\"}'", "'{*}'", "'{{java,NULL},{a,java}}'", "'[-5:-4]={java,b}'",
          "ARRAY[repeat('x', 5000)]"]
# By type. The first is an ordinary value.
VALUES = {
    "text": ["'java'", *TEXTS],
    "character varying": ["'java'", *TEXTS],
    "text[]": ["'{java}'", *ARRAYS],
    "character varying[]": ["'{java}'", *ARRAYS],
    "anyarray": ["'{java}'::text[]", *(f"{array}::text[]" for array in ARRAYS), "'{1,2}'::integer[]",
                 "ARRAY[point(1, 2)]", "'{a}'::name[]", "'{a}'::tagging.tag[]", "NULL::text[]"],
    "name": ["'item'", "'restricted'"],
    "name[]": ["'{item}'", "'{}'", "'{NULL}'", "'{{item,tag},{tag,item}}'"],
    "boolean": ["false", "true"],
    "integer": ["1", "0", "-1", "2147483647", "-2147483648"],
    "bigint": ["1", "0", "-1", "4294967297", "9223372036854775807", "-9223372036854775808"],
    "double precision": ["0.5", "0", "-1", "1e300", "'NaN'", "'-Infinity'"],
    "double precision[]": ["'{0.5}'", "'{}'", "'{NULL}'", "'{NaN}'", "'{{1,2},{3,4}}'"],
    "interval": ["'1 day'", "'0'", "'-1 day'", "'1 microsecond'", "'178000000 years'", "'-178000000 years'"],
    "timestamp with time zone": ["now()", "'infinity'", "'-infinity'", "'4713-01-01 BC'", "'294276-01-01'"],
    "regclass": ["'incoming'", "0", "1", "'pg_class'", "'pg_class_oid_index'", "'tagging.taggings'"],
    "regtype": ["'bigint'", "0", "1", "'void'", "'tsvector'", "'anyelement'"],
    "regtype[]": ["'{text}'", "'{}'", "'{NULL}'", "'{0}'", "'{void}'", "'{{text},{date}}'"],
    "jsonb": ["'[\"java\"]'", "'[]'", "'{}'", "'null'", "'1'", "'[null, 1e100, [], {}]'", "'{\"a\": [1]}'",
              """'{"java": {">": 1e100}, "$or": [], "$not": {"created_at": "infinity"}}'"""],
    "json": ["'[\"java\"]'", "'[]'", "'{}'", "'null'", "'1'", "'[null, 1e100, [], {}]'"],
    "tagging.tag": ["'java'", "'^_^'", "repeat('語', 255)"],
    "tagging.tag[]": ["'{java}'", "'{}'", "'{NULL}'", "'{{a,NULL},{b,a}}'"],
    "tagging.tagset": ["'java'", "''", "ARRAY(SELECT generate_series(1, 10000)::text)"],
    "tagging.tags_to_remove": ["'java'::text", "ROW(NULL)", "''::text"],
    "tagging.tagquery": ["'java'", "'*'", "'!*'", "'!(a* | !b)'"],
}
# Ordinary values that get a call past its first checks, by the argument's name.
BY_NAME = {"tenant": "'acme'", "for_tenant": "'acme'", "item": "'post:1'", "items": "'{post:1,post:5}'",
           "into_tag": "'python'", "new_name": "'jvm'", "synonym": "'jdk'", "scope": "''", "from_scope": "'team'",
           "rows_before": "0",
           "actor": "'ann'", "consumer": "'indexer'", "role": "'pg_monitor'", "level": "'read'"}

# Bad data, the tenant's policy, a missing or taken name, a wrong state, or a limit.
PROPER_CLASSES = {"22", "23", "42", "54", "55"}
# These would mean that the test wrote the call wrongly, or that the extension's own SQL is wrong.
IMPROPER_STATES = {"42601", "42602", "42883", "42725", "42703", "42702", "42P18", "23502", "23505"}


def typed(value, type_name):
    if type_name == "anyarray":
        return "NULL::text[]" if value == "NULL" else value
    return f"({value})::{type_name}"


def argument_lists(types, defaults, names, rng):
    """The ordinary call, each odd value in each place, and some random mixtures."""
    names = names or [None] * len(types)
    ordinary = {place: BY_NAME.get(names[place], VALUES[type_name][0])
                for place, type_name in enumerate(types[:len(types) - defaults])}
    odd = [(place, value) for place, type_name in enumerate(types) for value in ["NULL", *VALUES[type_name]]]
    changes = [[], *([one] for one in odd), *(rng.sample(odd, min(3, len(odd))) for _ in range(10 * ROUNDS)),
               [(place, "NULL") for place in range(len(types))]]
    for change in changes:
        yield ", ".join(f'"{names[place]}" => ' * bool(names[place] and defaults) + typed(value, types[place])
                        for place, value in sorted((ordinary | dict(change)).items()))


def test_odd_arguments(db):
    db.execute(SETUP)
    db.prepare_threshold = None
    functions, rng, wrong = db.rows(FUNCTIONS), random.Random(SEED), []
    assert len(functions) > 80
    for name, kind, types, defaults, names in functions:
        for arguments in argument_lists(types, defaults, names, rng):
            call = f"{name}({arguments})"
            try:
                db.execute(f"BEGIN; CALL {call}" if kind == "p" else f"BEGIN; SELECT {call}::text")
                assert db.rows("SELECT tagging.verify() WHERE pg_current_xact_id_if_assigned() IS NOT NULL") == [], call
            except psycopg.Error as error:
                assert not db.closed, f"{call} ended the connection"
                if error.sqlstate[:2] not in PROPER_CLASSES or error.sqlstate in IMPROPER_STATES:
                    wrong.append(f"{call}: {error.sqlstate} {error.diag.message_primary}")
            db.execute("ROLLBACK")
    assert not wrong, "\n".join(wrong)
