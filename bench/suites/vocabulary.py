"""Loading a large vocabulary, and what it costs to remember how taggings were typed."""

import random
from itertools import islice

import real_data
from clients import Failure
from contest import Bench
from dataset import EMPTY, durably, import_rows, service_size
from queries import TENANT

MOST_SECONDS = 10
MOST_PERCENT = 5


def load(bench: Bench) -> None:
    """`import_vocabulary` with 150,000 tags and 40,000 synonyms"""
    if real_data.is_absent():
        return
    session = bench.connect(bench.scratch(bench.lone_tenant(), EMPTY))
    # The real names are too few, so each comes again with a further word.
    real = [name for name, _ in real_data.rows(session, "stackoverflow_tags.tsv", 2)]
    real += [name for _, name in real_data.rows(session, "goodbooks_tags.tsv", 2)]
    names = iter(dict.fromkeys(name + word for word in ("", " topic", " notes") for name in real if len(name) < 40))
    tags, chance = list(islice(names, bench.scaled(150_000))), random.Random(bench.seed)
    rows = [(tag, None, len(tags) // rank) for rank, tag in enumerate(tags, 1)]
    synonyms = [(synonym, chance.choice(tags), 0) for synonym in islice(names, bench.scaled(40_000))]

    session.execute("CREATE TEMPORARY TABLE listed (tenant text, tag text, synonym_of text, uses bigint)")
    with session.connection.cursor().copy("COPY listed FROM STDIN") as copy:
        for row in chance.sample([*rows, *synonyms], len(rows) + len(synonyms)):
            copy.write_row((TENANT, *row))
    with durably(bench.cluster):
        for run in "first", "again":
            seconds = session.execute(f"CREATE TABLE {run} AS SELECT * FROM tagging.import_vocabulary('listed')")
            bench.results.figure("into a new tenant" if run == "first" else "again, with nothing to change", seconds,
                                 "s", most=MOST_SECONDS)
    imported, created = session.rows("SELECT imported, (SELECT count(*) FROM tagging.tags) FROM first")[0]
    if imported < 0.99 * (len(rows) + len(synonyms)) or created < 0.99 * len(rows):
        raise Failure(f"only {imported} rows were imported, as {created} tags")
    if changed := session.value("SELECT imported FROM again"):
        raise Failure(f"the second run changed {changed} rows")


def spellings(bench: Bench) -> None:
    """The space that remembered spellings add to the taggings of datascience.stackexchange.com"""
    if real_data.is_absent():
        return

    def size_with(spelling: str) -> float:
        """Each tag has a name such as `Neural Network`, and each row was typed as an expression says."""
        session = bench.connect(bench.scratch(bench.lone_tenant(), EMPTY))
        real_data.copy(session, "datascience_question_tags.tsv", "site", "question integer, tag text, at timestamptz")
        import_rows(session, f"""
            SELECT 'site' AS tenant, 'question:' || question AS item, tag, name, {spelling} AS spelling, at AS added_at
            FROM site, initcap(replace(tag, '-', ' ')) AS name""")
        session.execute("VACUUM")
        return service_size(session)["bytes"]

    without, joined = size_with("name"), "replace(tag, '-', '_')"
    for label, spelling, most in [
        ("typed as on the site, `neural-network`, under the name `Neural Network`", "tag", MOST_PERCENT),
        ("the same, but one question in ten has `neural_network`",
         f"CASE question % 10 WHEN 0 THEN {joined} ELSE tag END", MOST_PERCENT),
        ("the worst case: all have `neural_network`", joined, 0),
    ]:
        bench.results.figure(label, 100 * (size_with(spelling) / without - 1), "%", most=most)


PARTS = [load, spellings]
