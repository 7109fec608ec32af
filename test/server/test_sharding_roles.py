"""A router reaches a shard as the calling role, whatever that role does."""

import pytest
from psycopg import errors

from fleet import Fleet

pytest_plugins = ["fleet"]


@pytest.mark.parametrize("option", ["user", '"USER"'])
def test_a_mapping_to_another_role_is_refused(fleet, option):
    tenant, role = fleet.tenant_on("a"), fleet.make_role()
    fleet.db.call("add_tags", tenant, "post:1", ["x"])
    db = fleet.router.connect(user=role)
    db.execute(f"CREATE USER MAPPING FOR CURRENT_USER SERVER tagging_a OPTIONS ({option} 'postgres')")
    for statement in (f"SELECT tagging.count_items('{tenant}', '*')", f"SELECT tagging.delete_tenant('{tenant}')",
                      f"SELECT tagging_proxy.call_grant_access('a', 'UTC', false, '{{}}', '{role}', 'curate', NULL)"):
        with pytest.raises(errors.InsufficientPrivilege, match='may not connect to shard "a" as "postgres"'):
            db.execute(statement)
    assert fleet.db.call("list_access") == []


def test_a_mapping_that_the_check_cannot_see_is_not_used(fleet):
    role = fleet.make_role()
    db = fleet.router.connect(user=role)
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    fleet.router.connect(user=role).execute(
        "CREATE USER MAPPING FOR CURRENT_USER SERVER tagging_a OPTIONS (user 'postgres')")
    with pytest.raises(errors.InsufficientPrivilege, match="for tenant"):
        db.call("count_items", fleet.tenant_on("a"), "*")


@pytest.mark.parametrize("setup", [
    "CREATE USER MAPPING FOR {role} SERVER tagging_a OPTIONS (password $$x' user='postgres$$)",
    r"CREATE USER MAPPING FOR {role} SERVER tagging_a OPTIONS (password $$x\' user=postgres application_name=$$)",
    "CREATE USER MAPPING FOR PUBLIC SERVER tagging_a OPTIONS (user 'postgres')",
    "ALTER SERVER tagging_a OPTIONS (SET p0 '{address} user=postgres')",
    "ALTER SERVER tagging_a OPTIONS (SET p0 '{address} application_name=')"])
def test_no_option_changes_the_role(fleet, setup):
    role = fleet.make_role()
    fleet.db.execute(setup.format(role=role, address=fleet.connection_to("a")))
    with pytest.raises(errors.InsufficientPrivilege) as refusal:
        fleet.router.connect(user=role).call("count_items", fleet.tenant_on("a"), "*")
    assert f'Role "{role}" lacks' in refusal.value.diag.message_detail


def test_the_current_role_counts(fleet):
    reader, odd = fleet.make_role(), fleet.make_role("x' user='postgres")
    fleet.db.call("grant_access", reader, "read")
    fleet.db.call("add_tags", "acme", "post:1", ["x"])
    fleet.db.execute(f"SET ROLE {reader}")
    assert fleet.db.call("count_items", "acme", "x") == [(1,)]
    for role in reader, odd:
        fleet.db.execute(f'SET ROLE "{role}"')
        with pytest.raises(errors.InsufficientPrivilege):
            fleet.db.call("add_tags", "acme", "post:2", ["x"])


def test_a_role_cannot_bring_a_shard_or_a_function_of_its_own(fleet):
    role, address = fleet.make_role(), fleet.connection_to("a") + " user=postgres"
    fleet.db.execute(f"ALTER DATABASE {fleet.router.name} OWNER TO {role}")
    db = fleet.router.connect(user=role)
    for statement in (f"CREATE SERVER tagging_own FOREIGN DATA WRAPPER plproxy OPTIONS (p0 '{address}')",
                      f"ALTER SERVER tagging_a OPTIONS (SET p0 '{address}')",
                      "CREATE FUNCTION own() RETURNS text LANGUAGE plproxy AS $$CLUSTER 'tagging_a'; RUN ON 0;$$",
                      "INSERT INTO tagging_proxy.shards VALUES ('own', now())"):
        with pytest.raises(errors.InsufficientPrivilege):
            db.execute(statement)

    # PL/Proxy asks these about a cluster that is no foreign server.
    db.execute(f"""
        CREATE SCHEMA plproxy;
        CREATE FUNCTION plproxy.get_cluster_version(text) RETURNS integer RETURN 1;
        CREATE FUNCTION plproxy.get_cluster_partitions(text) RETURNS text RETURN '{address}';
        CREATE FUNCTION plproxy.get_cluster_config(text) RETURNS TABLE (key text, val text)
        LANGUAGE sql AS 'SELECT NULL, NULL WHERE false'""")
    fleet.db.execute(f"CREATE SERVER tagging_unlisted FOREIGN DATA WRAPPER plproxy OPTIONS (p0 '{address}')")
    for shard in "own", "unlisted":
        with pytest.raises(errors.UndefinedObject):
            db.execute("SELECT tagging_proxy.call_list_access(%s, 'UTC', false, '{}')", [shard])


def test_a_role_needs_usage_of_the_server(fleet):
    role = fleet.make_role()
    fleet.db.call("grant_access", role, "read")
    fleet.db.execute("REVOKE USAGE ON FOREIGN SERVER tagging_a FROM PUBLIC")
    with pytest.raises(errors.InsufficientPrivilege, match="foreign server"):
        fleet.router.connect(user=role).call("count_items", fleet.tenant_on("a"), "*")


def test_a_shard_that_takes_only_passwords(bare_fleet, make_cluster):
    strict, secret = make_cluster(), "it's a \\ secret"
    fleet = Fleet(bare_fleet.router.cluster, {"a": strict})
    role = fleet.make_role()
    shard = fleet.shards["a"].connect()
    shard.execute(f"ALTER ROLE postgres PASSWORD $${secret}$$; ALTER ROLE {role} PASSWORD 'other'")
    (strict.data / "pg_hba.conf").write_text("local postgres all trust\nlocal all all scram-sha-256\n")
    strict.restart()

    with pytest.raises(errors.InternalError_, match="no password"):
        fleet.add_shard("a")
    fleet.db.execute("SELECT tagging_proxy.add_shard('a', %s, password => %s)", [fleet.connection_to("a"), secret])
    fleet.db.call("grant_access", role, "write")
    db = fleet.router.connect(user=role)
    with pytest.raises(errors.InternalError_, match="no password"):
        db.call("count_items", "acme", "x")
    assert db.column("SELECT umoptions FROM pg_user_mappings") == [None]
    fleet.db.execute(f"CREATE USER MAPPING FOR {role} SERVER tagging_a OPTIONS (user '{role}', password 'other')")
    db.call("add_tags", "acme", "post:1", ["x"])
    assert db.call("count_items", "acme", "x") == [(1,)]
    fleet.drop()
