"""An exclusive group, whose names no other step draws. test_groups.py mixes groups with every other change."""

import psycopg

from simulation.session import write
from simulation.steps.curation import curating, some_tag
from simulation.steps.writes import Item, assert_outcomes, origin

MEMBERS = ["stage:draft", "stage:review", "stage:done"]


def attempt(session, function, *arguments, keep=True, **named):
    """The call's rows, or None if it fails with 23514."""
    try:
        with session.db.transaction(force_rollback=not keep):
            return session.call(function, *arguments, **named)
    except psycopg.errors.CheckViolation:
        return None


def on_conflict(session, tenant):
    return session.db.value("SELECT min(on_conflict) FROM oracle.groups WHERE tenant = %s", [tenant.name])


@write(8)
def add_member(session, tenant):
    item, by = Item(session, tenant), origin(session.random)
    names = session.random.sample(MEMBERS, session.random.choice([1, 1, 1, 2]))
    before, placement, rule = item.slugs(), item.placement(), on_conflict(session, tenant)
    rivals = [slug for slug in before if rule and slug in MEMBERS and slug != names[0]]
    rows = attempt(session, "add_tags", tenant.name, item.key, names, columns="tag, outcome", **placement, **by)
    assert (rows is None) == bool(rule and len(names) > 1 or rule == "reject" and rivals)
    if rows:
        item.register(**placement)
        item.mirror("remove_tags", rivals, None, False)
        item.mirror("add_tags", names, by["source"], by["actor"])
        assert_outcomes(rows, before, item.slugs())


@write(1)
def define_or_drop_group(session, tenant):
    if not curating(session, tenant):
        return
    rule, resolve = session.random.choice(["replace", "replace", "reject", None]), session.chance(0.7)
    [(with_two,)] = session.ask("SELECT count(DISTINCT item) FROM oracle.outdated_members(%s)", tenant.name)
    if rule is None:
        assert session.call("drop_group", tenant.name, "Stage:") == [(on_conflict(session, tenant) is not None,)]
    elif with_two and not resolve:
        assert attempt(session, "define_group", tenant.name, "stage:", rule) is None
        return
    else:
        assert session.call("define_group", tenant.name, "stage:", rule, resolve) == [(with_two,)]
    session.ask("SELECT oracle.define_group(%s, %s)", tenant.name, rule)


@write(1)
def try_to_bring_a_tag_into_the_group(session, tenant):
    if curating(session, tenant) and on_conflict(session, tenant):
        (name, tag), target = some_tag(session, tenant), session.random.choice(MEMBERS)
        if tag:
            [(exists, clashes)] = session.ask("""
                SELECT oracle.find(%s, %s) IS NOT NULL, EXISTS (
                    SELECT FROM oracle.applications a JOIN oracle.applications other USING (tenant, item)
                    JOIN oracle.tags t ON t.id = other.tag_id
                    WHERE a.tag_id = %s AND starts_with(slug, 'stage:') AND slug <> %s)""",
                                              tenant.name, target, tag, target)
            clashes |= session.db.value("""
                SELECT EXISTS (SELECT FROM oracle.implications WHERE implied_id = %s OR %s AND tag_id = %s)""",
                                        [tag, exists, tag])
            function = "merge_tags" if exists else "rename_tag"
            assert (attempt(session, function, tenant.name, name, target, keep=False) is None) == clashes
