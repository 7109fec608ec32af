"""Installing the extension changes the meaning of no query that worked before."""

OPERATORS = ["=", "<>", "<", "<=", ">", ">=", "@>", "<@", "&&", "@@", "|", "&", "-", "||"]
TYPES = ["text", "varchar", "bpchar", "name", '"char"', "text[]", "varchar[]", "name[]", "int[]", "int", "numeric",
         "json", "jsonb", "jsonpath", "tsvector", "tsquery", "int4range", "int4multirange", "inet", "bit", "box",
         "date", "bytea", "uuid", "words", "word", "mood", "pair"]

# How the server reads an expression: its casts and its type. NULL if it refuses it.
SETUP = """
    CREATE DOMAIN word AS text;
    CREATE DOMAIN words AS text[];
    CREATE TYPE mood AS ENUM ('fine');
    CREATE TYPE pair AS (a int, b text);
    CREATE TABLE tag (tagset text, tagquery text);
    CREATE FUNCTION reading_of(expression text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        reading text;
    BEGIN
        EXECUTE format('CREATE FUNCTION probe() RETURNS void BEGIN ATOMIC SELECT %s; END', expression);
        SELECT prosqlbody INTO reading FROM pg_proc WHERE proname = 'probe';
        RAISE SQLSTATE 'UNDO0';
    EXCEPTION WHEN OTHERS THEN
        RETURN reading;
    END
    $$"""


def expressions():
    # A NULL has no type yet, like a literal or a parameter, and is a valid value of every type.
    typed = [f"NULL::{name}" for name in TYPES]
    operands = [("NULL", "NULL")] + [pair for one in typed for pair in (("NULL", one), (one, "NULL"), (one, one))]
    operands += [(one, other) for one in typed[:9] for other in typed[:9] if one != other]
    yield from (f"{left} {operator} {right}" for left, right in operands for operator in OPERATORS)
    yield from (f"{function}({operand})" for function in ("unnest", "cardinality") for operand in typed)
    yield from ["'{a}' @> ARRAY['a']", "ARRAY['a'] && '{a}'", """'{"a": 1}' - 'a'::text""", "'fat cat' @@ 'cat'",
                "NULL = ANY (NULL::text[])", "NULL IN (NULL::varchar, NULL::text)", "NULL::tag"]


def test_existing_expressions_resolve_as_before(make_database):
    db = make_database(extension=False).connect()
    db.execute(SETUP)

    def readings(texts):
        return dict(db.rows("SELECT e, r FROM unnest(%s::text[]) e, reading_of(e) r WHERE r IS NOT NULL", [texts]))

    before = readings(list(expressions()))
    assert len(before) > 700
    db.execute("CREATE EXTENSION tagging")
    after = readings(list(before))
    assert [expression for expression in before if after.get(expression) != before[expression]] == []
