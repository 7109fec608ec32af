"""Listing tags, and the writes to the vocabulary that leave taggings alone."""

from simulation.session import check, write
from simulation.steps.reads import some_scopes
from simulation.tenant import SYNONYMS


@write(1)
def upsert_tag(session, tenant):
    session.lock_tenant(tenant)
    name, listed = f"topic {session.random.randrange(tenant.rare_names * 2)}", session.chance(0.7)
    [(missing,)] = session.ask("SELECT oracle.find(%s, %s) IS NULL", tenant.name, name)
    assert session.call("upsert_tag", tenant.name, name, listed=listed, columns="created") == [(missing,)]
    [(tag,)] = session.ask("SELECT oracle.find_or_create(%s, %s)", tenant.name, name)
    session.db.execute("UPDATE oracle.tags SET listed = %s WHERE id = %s", [listed, tag])


@write(1)
def add_synonym(session, tenant):
    session.lock_tenant(tenant)
    synonym, name = session.random.choice(SYNONYMS), tenant.tag(session.random)
    [(taken, tag)] = session.ask("SELECT oracle.find(%s, %s), oracle.find(%s, %s)",
                                 tenant.name, synonym, tenant.name, name)
    if tag and not taken:
        session.call("add_synonym", tenant.name, synonym, name)
        session.db.execute("INSERT INTO oracle.names VALUES (%s, oracle.identity(%s), %s)", [tenant.name, synonym, tag])


@check(2)
def list_tags(session, tenant):
    scopes = some_scopes(session)
    assert sorted(session.call("list_tags", tenant.name, scopes=scopes, columns="tag, name, items")) == sorted(
        session.ask("SELECT slug, name, items FROM oracle.seen_tags(%s, %s)", tenant.name, scopes))


@check(1)
def get_tag(session, tenant):
    name, scopes = tenant.tag(session.random), some_scopes(session)
    assert session.call("get_tag", tenant.name, name, scopes=scopes, columns="tag, name, items") == session.ask(
        "SELECT slug, name, items FROM oracle.seen_tags(%s, %s) WHERE id = oracle.find(%s, %s)",
        tenant.name, scopes, tenant.name, name)
