from clients import Failure
from contest import Bench
from dataset import OURS, durably, import_rows
from peers import JUNCTION
from queries import TENANT
from results import MB


def new_tenant(bench: Bench) -> None:
    """Import of 2,000,000 items, and the space that the result takes"""
    results, data = bench.results, bench.lone_tenant()
    ours = data.figures(OURS)
    results.figure("taggings", ours["taggings"])
    results.figure("`import`", ours["seconds"], "s")
    results.figure("size, events aside", ours["bytes"] / MB, "MB")
    results.figure("space for a tagging, with items and indexes", ours["bytes"] / ours["taggings"], "bytes")
    results.figure("space for an imported tagging's events", ours["event_bytes"] / ours["taggings"], "bytes")
    if bench.with_peers:
        plain = data.figures(JUNCTION)
        results.figure("plain SQL, which writes no events", plain["seconds"], "s")
        results.figure("size of the junction table, items, tags and indexes", plain["bytes"] / MB, "MB")
        results.figure("lead over plain SQL", plain["seconds"] / ours["seconds"], least=2)
        results.figure("size over that of the junction table", ours["bytes"] / plain["bytes"], most=0.56)


def existing_tenant(bench: Bench) -> None:
    """Import of 600,000 taggings into that tenant"""
    data, items = bench.lone_tenant(), bench.scaled(200_000)
    session = bench.connect(bench.scratch(data))
    session.rows("CREATE TABLE names AS SELECT * FROM unnest(%s::text[]) WITH ORDINALITY AS names (tag, rank)",
                 data.shape.names)
    session.execute(f"""
        SELECT setseed(0);
        CREATE TABLE drawn AS SELECT number, tag FROM names JOIN (
            SELECT number, floor(random() ^ 5 * {data.shape.tags}) + 1 AS rank
            FROM generate_series(0, {items - 1}) AS number, generate_series(1, 3)) AS ranks USING (rank);
        CREATE TABLE old AS SELECT item, scope, split_part(item, ':', 2)::int / 10 AS number
            FROM tagging.items WHERE item LIKE '%0'""")
    new = "'more:' || number AS item, tag, 'team-0' AS scope FROM drawn"
    for label, tenant, rows, added in (
            ("new items, into a new tenant", "other", new, items),
            ("new items, into the existing tenant", TENANT, new, items),
            ("more tags for existing items", TENANT, "item, tag, scope FROM drawn JOIN old USING (number)", 0)):
        count = f"SELECT tagging.count_items('{tenant}', '*', scopes => '{{*}}')"
        expected = session.value(count) + added
        with durably(bench.cluster):
            bench.results.figure(label, import_rows(session, f"SELECT '{tenant}' AS tenant, {rows}"), "s")
        if session.value(count) != expected:
            raise Failure(f"{label}: the tenant has {session.value(count)} items and not {expected}")


PARTS = [new_tenant, existing_tenant]
