"""Imports, from a few rows among other writes to the rows that fill a large tenant."""

import json

from simulation.session import write
from simulation.tenant import ACTORS, SCOPES


def import_rows(session, rows, *parameters):
    """Imports a query's (position from 1, tenant, item, tag, scope, restricted, added_by), dated in that order."""
    session.db.execute(
        "CREATE TEMPORARY TABLE incoming AS SELECT *, now() + position * interval '1 microsecond' AS added_at"
        f" FROM ({rows}) r (position, tenant, item, tag, scope, restricted, added_by)", parameters or None)
    session.db.execute("ANALYZE incoming")
    assert session.call("import", "incoming", columns="skipped") == [(0,)]
    session.db.execute("SELECT oracle.import(); DROP TABLE incoming")


@write(1)
def import_some(session, tenant):
    session.lock_tenant(tenant)
    random = session.random
    items = [tenant.item(random) for _ in range(random.choice([1, 10, 150]))]
    placed = {item: (random.choice([None, None, *SCOPES]), session.chance(0.1)) for item in items}
    placed |= {item: place for item, *place in session.ask(
        "SELECT item, scope, restricted FROM oracle.items WHERE tenant = %s AND item = ANY (%s)", tenant.name, items)}
    rows = [(item, tag, *placed[item], random.choice(ACTORS))
            for item in items for tag in tenant.tags(random) or [None]]
    random.shuffle(rows)
    session.note(f"incoming: {rows}"[:500])
    import_rows(session, "SELECT position, %s::text, r->>0, r->>1, r->>2, (r->>3)::boolean, r->>4"
                         " FROM json_array_elements(%s) WITH ORDINALITY e (r, position)", tenant.name, json.dumps(rows))
