"""Fixtures for tests that need a whole server."""

import itertools

import pytest

from cluster import ROOT, Cluster, Installation
from database import Database

pytest.register_assert_rewrite("simulation")

# The timeout turns a hang into a failure.
SETTINGS = {"fsync": "off", "statement_timeout": "120s", "max_prepared_transactions": "10"}
ROLE_NUMBERS = itertools.count(1)


@pytest.fixture(scope="session")
def installation():
    installation = Installation()
    yield installation
    installation.remove()


@pytest.fixture(scope="session")
def cluster(installation):
    """The cluster that tests share. A test that stops or kills a server makes its own."""
    cluster = Cluster(installation, SETTINGS)
    try:
        cluster.start()
        yield cluster
        assert cluster.crashes() == []
    finally:
        cluster.remove()


@pytest.fixture
def make_cluster(installation):
    """Starts further clusters: make_cluster({"wal_level": "logical"}), make_cluster(standby_of=primary)."""
    made = []

    def make(settings=None, standby_of=None):
        made.append(Cluster(installation, SETTINGS | (settings or {}), standby_of))
        made[-1].start()
        return made[-1]

    yield make
    crashes = [line for cluster in made for line in cluster.crashes()]
    for cluster in reversed(made):
        cluster.remove()
    assert crashes == []


@pytest.fixture
def make_database(cluster):
    """Makes further databases on the shared cluster, with Database's options."""
    made = []

    def make(**options):
        made.append(Database(cluster, **options))
        return made[-1]

    yield make
    for database in made:
        database.drop()


@pytest.fixture
def database(make_database):
    """A fresh database that has the extension."""
    return make_database()


@pytest.fixture
def db(database):
    """A superuser's connection to that database, in autocommit mode."""
    return database.connect()


@pytest.fixture
def make_role(db):
    """Makes a role that can log in and has no rights, and returns its name."""
    def make():
        name = f"role_{next(ROLE_NUMBERS)}"
        db.execute(f"CREATE ROLE {name} LOGIN")
        return name

    return make


@pytest.fixture
def shared_data():
    """The directory of real tag data that may lie beside the checkout."""
    directory = ROOT.parent / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("../shared/data is absent")
    return directory
