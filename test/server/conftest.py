"""Fixtures for tests that need a whole server."""

import itertools
from contextlib import ExitStack, contextmanager

import pytest

import released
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


@contextmanager
def running(installation, settings=None, standby_of=None):
    cluster = Cluster(installation, SETTINGS | (settings or {}), standby_of)
    try:
        cluster.start()
        yield cluster
        assert cluster.crashes() == []
    finally:
        cluster.remove()


@pytest.fixture(scope="session")
def cluster(installation):
    """The cluster that tests share. A test that stops or kills a server makes its own."""
    with running(installation) as cluster:
        yield Database.copy_templates_on(cluster)


@pytest.fixture
def make_cluster(installation):
    """Starts further clusters: make_cluster({"wal_level": "logical"}), make_cluster(standby_of=primary)."""
    with ExitStack() as cleanup:
        yield lambda settings=None, standby_of=None: cleanup.enter_context(running(installation, settings, standby_of))


@pytest.fixture(scope="module")
def make_released_cluster():
    """Starts clusters that run the last release, each until its installation.install_checkout() is called."""
    if not released.is_in_history():
        pytest.skip(f"the Git history with release {released.VERSION} is absent")
    with ExitStack() as cleanup:
        def make(settings=None):
            installation = Installation(install=released.install)
            cleanup.callback(installation.remove)
            return cleanup.enter_context(running(installation, settings))

        yield make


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
