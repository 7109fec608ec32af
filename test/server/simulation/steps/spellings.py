"""Splitting a synonym from its tag, and loading a vocabulary. test_vocabulary.py covers names of one identity."""

import json

from simulation.session import write
from simulation.steps.curation import curating, is_plain_synonym
from simulation.tenant import SYNONYMS


@write(1.5)
def split_tag(session, tenant):
    if curating(session, tenant):
        synonyms = session.db.column("SELECT synonym FROM tagging.synonyms WHERE tenant = %s ORDER BY 1", [tenant.name])
        if synonyms and is_plain_synonym(session, tenant, synonym := session.random.choice(synonyms)):
            assert session.call("split_tag", tenant.name, synonym) == session.ask(
                "SELECT oracle.split(%s, %s)", tenant.name, synonym)


@write(0.5)
def import_vocabulary(session, tenant):
    if curating(session, tenant):
        tags = [f"topic {number}" for number in session.random.sample(range(tenant.rare_names * 2), 3)]
        synonym = session.random.choice(SYNONYMS)
        found = [session.db.value("SELECT oracle.find(%s, %s)", [tenant.name, name]) for name in (*tags, synonym)]
        existing = [tag for tag in found if tag]
        # The import would give a second name of one tag a tag of its own.
        if found[-1] or len(set(existing)) < len(existing):
            return
        rows = [(tag, None) for tag in tags] + [(synonym, tags[0])]
        session.random.shuffle(rows)
        session.db.execute("""CREATE TEMPORARY TABLE listed AS SELECT %s::text AS tenant, r->>0 AS tag,
                              r->>1 AS synonym_of FROM json_array_elements(%s) r""", [tenant.name, json.dumps(rows)])
        assert session.call("import_vocabulary", "listed", columns="skipped") == [(0,)]
        session.db.execute("DROP TABLE listed")
        ids = [session.db.value("SELECT oracle.find_or_create(%s, %s)", [tenant.name, tag]) for tag in tags]
        session.db.execute("UPDATE oracle.tags SET listed = true WHERE id = ANY (%s)", [ids])
        session.db.execute("INSERT INTO oracle.names VALUES (%s, oracle.identity(%s), %s)",
                           [tenant.name, synonym, ids[0]])
