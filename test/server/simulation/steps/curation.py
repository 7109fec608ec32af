"""Renames, merges and sweeps, and the view of taggings."""

from collections import Counter

from simulation.session import check, write
from simulation.steps.implications import assert_refused
from simulation.tenant import ACTORS, SCOPES


def curating(session, tenant):
    """Locks the tenant, or returns False where the oracle would be slow, or miss rows that its snapshot hides."""
    if max(tenant.numbers) >= 10000 or session.db.value("SHOW transaction_isolation") != "read committed":
        return False
    session.lock_tenant(tenant)
    return True


def some_tag(session, tenant):
    name = tenant.tag(session.random)
    return name, session.db.value("SELECT oracle.find(%s, %s)", [tenant.name, name])


def is_plain_synonym(session, tenant, name):
    return session.db.value("""SELECT trail = '{}' AND identity <> oracle.identity(slug)
                               FROM oracle.names n JOIN oracle.tags ON id = tag_id
                               WHERE n.tenant = %s AND identity = oracle.identity(%s)""", [tenant.name, name])


@write(1)
def rename_tag(session, tenant):
    if curating(session, tenant):
        (name, tag), (new_name, holder) = some_tag(session, tenant), some_tag(session, tenant)
        if tag and (not holder or holder == tag and is_plain_synonym(session, tenant, new_name)):
            session.call("rename_tag", tenant.name, name, new_name)
            session.ask("SELECT oracle.rename(%s, %s, %s)", tenant.name, tag, new_name)


@write(2)
def remove_synonym(session, tenant):
    if curating(session, tenant):
        name, tag = some_tag(session, tenant)
        if tag and is_plain_synonym(session, tenant, name):
            session.call("remove_synonym", tenant.name, name)
            session.db.execute("DELETE FROM oracle.names WHERE (tenant, identity) = (%s, oracle.identity(%s))",
                               [tenant.name, name])


@write(1.5)
def merge_tags(session, tenant):
    if curating(session, tenant):
        (name, source), (other_name, target) = some_tag(session, tenant), some_tag(session, tenant)
        if source and target and source != target:
            if not session.db.value("SELECT oracle.implications_allow_merge(%s, %s)", [source, target]):
                return assert_refused(session, "merge_tags", tenant.name, name, other_name)
            [(merge,)] = session.call("merge_tags", tenant.name, name, other_name)
            session.ask("SELECT oracle.merge(%s, %s, %s, %s)", tenant.name, merge, source, target)


@write(1.5)
def undo_merge(session, tenant):
    if curating(session, tenant):
        if merges := session.ask("SELECT id, source FROM oracle.merges WHERE tenant = %s ORDER BY id", tenant.name):
            merge, source = session.random.choice(merges)
            session.call("undo_merge", tenant.name, merge)
            session.ask("SELECT oracle.undo(%s)", source)


@write(0.2)
def repoint_merges(session, tenant):
    if curating(session, tenant):
        session.call("configure", tenant.name, merge_undo_days=0)
        while session.db.value("SELECT tagging_internal.repoint_batch(%s)", [tenant.name]):
            session.note("repoint_batch")
        session.call("configure", tenant.name, merge_undo_days=30)
        for source, in session.ask("SELECT source FROM oracle.merges WHERE tenant = %s ORDER BY id", tenant.name):
            session.ask("SELECT oracle.repoint(%s, %s)", tenant.name, source)


@write(0.4)
def delete_tag(session, tenant):
    if curating(session, tenant):
        name, tag = some_tag(session, tenant)
        if tag:
            assert session.call("delete_tag", tenant.name, name) == session.ask(
                "SELECT count(DISTINCT item) FROM oracle.applications WHERE tag_id = %s", tag)
            session.ask("SELECT oracle.delete_tag(%s)", tag)


@write(0.2)
def move_or_delete_scope(session, tenant):
    if curating(session, tenant):
        scope, into = session.random.sample(SCOPES, 2)
        if session.chance(0.7):
            [(count,)] = session.call("move_scope", tenant.name, scope, into)
            changed = session.db.execute("UPDATE oracle.items SET scope = %s WHERE (tenant, scope) = (%s, %s)",
                                         [into, tenant.name, scope])
        else:
            [(count,)] = session.call("delete_scope", tenant.name, scope)
            session.db.execute("""DELETE FROM oracle.applications WHERE (tenant, item) IN (
                SELECT tenant, item FROM oracle.items WHERE (tenant, scope) = (%s, %s))""", [tenant.name, scope])
            changed = session.db.execute("DELETE FROM oracle.items WHERE (tenant, scope) = (%s, %s)",
                                         [tenant.name, scope])
        assert count == changed.rowcount


@write(0.2)
def forget_actor(session, tenant):
    if curating(session, tenant):
        actor, delete = session.random.choice(ACTORS[1:]), session.chance(0.3)
        session.call("forget_actor", tenant.name, actor, delete)
        change = "DELETE FROM oracle.applications" if delete else "UPDATE oracle.applications SET actor = NULL"
        session.db.execute(f"{change} WHERE (tenant, actor) = (%s, %s)", [tenant.name, actor])


@check(1)
def taggings(session, tenant):
    item, (_, tag) = tenant.item(session.random), some_tag(session, tenant)
    slugs = session.db.column("SELECT slug FROM oracle.tags WHERE id = %s", [tag])
    column, values = ("tag", slugs) if session.chance(0.5) and max(tenant.numbers) < 10000 else ("item", [item])
    found = session.ask(f"""SELECT item, tag, scope, source, added_by FROM tagging.taggings
                            WHERE tenant = %s AND {column} = ANY (%s)""", tenant.name, values)
    expected = session.ask(f"""
        SELECT DISTINCT item, tag, scope, source, actor
        FROM oracle.items LEFT JOIN oracle.applications USING (tenant, item)
        LEFT JOIN (SELECT id AS tag_id, slug AS tag FROM oracle.tags) t USING (tag_id)
        WHERE tenant = %s AND {column} = ANY (%s)""", tenant.name, values)
    assert len(found) == len(expected) and set(found) == set(expected)
    if column == "tag":
        # With so few columns, the rows come from the index.
        found = session.ask("""SELECT item, tag, scope FROM tagging.taggings WHERE tenant = %s AND name = ANY (
                                   ARRAY(SELECT name FROM tagging.tags WHERE tenant = %s AND tag = ANY (%s)))""",
                            tenant.name, tenant.name, slugs)
        assert Counter(found) == Counter(row[:3] for row in expected)
