"""Adding and removing implications. The oracle's reads apply them through the view oracle.carried."""

import psycopg
import pytest

from simulation.session import check, write

RULES = """SELECT a.slug, b.slug FROM oracle.implications i JOIN oracle.tags a ON a.id = tag_id
           JOIN oracle.tags b ON b.id = implied_id WHERE i.tenant = %s ORDER BY 1, 2"""


def assert_refused(session, *call):
    with pytest.raises(psycopg.errors.CheckViolation), session.db.transaction():
        session.call(*call)


def changing_rules(session, tenant):
    """Locks the tenant, or returns False where the oracle would miss rules that its snapshot hides."""
    if session.db.value("SHOW transaction_isolation") != "read committed":
        return False
    session.lock_tenant(tenant)
    return True


@write(2.5)
def add_implication(session, tenant):
    names = tenant.tag(session.random), tenant.tag(session.random)
    if not changing_rules(session, tenant):
        return
    [(is_cycle,)] = session.ask("""SELECT oracle.identity(%s) = oracle.identity(%s) OR oracle.leads_to(
                                       oracle.find(%s, %s), oracle.find(%s, %s))""",
                                *names, tenant.name, names[1], tenant.name, names[0])
    if is_cycle:
        assert_refused(session, "add_implication", tenant.name, *names)
    else:
        assert session.call("add_implication", tenant.name, *names) == session.ask(
            "SELECT oracle.add_implication(%s, %s, %s)", tenant.name, *names)


@write(2)
def remove_implication(session, tenant):
    if changing_rules(session, tenant) and len(rules := session.ask(RULES, tenant.name)) > session.random.randrange(8):
        names = session.random.choice(rules)
        assert session.call("remove_implication", tenant.name, *names) == [(True,)]
        session.ask("SELECT oracle.remove_implication(%s, %s, %s)", tenant.name, *names)


@check(0.5)
def implications(session, tenant):
    assert session.ask("SELECT tag, implies FROM tagging.implications WHERE tenant = %s ORDER BY 1, 2",
                       tenant.name) == session.ask(RULES, tenant.name)
