"""A database on a throwaway cluster, and connections with shorthands for tests."""

import itertools

import psycopg
from psycopg import sql

from cluster import SUPERUSER


class Connection(psycopg.Connection):
    def rows(self, query, parameters=None):
        return self.execute(query, parameters).fetchall()

    def column(self, query, parameters=None):
        return [row[0] for row in self.rows(query, parameters)]

    def value(self, query, parameters=None):
        [value] = self.column(query, parameters)
        return value

    def blockers_of(self, other):
        """The processes for which another connection waits."""
        return self.value("SELECT pg_blocking_pids(%s)", [other.info.backend_pid])

    def call(self, function, *positional, columns="*", **named):
        """The rows of tagging.<function>(...), called with bound parameters."""
        arguments = ["%s"] * len(positional) + [f"{name} => %s" for name in named]
        return self.rows(f"SELECT {columns} FROM tagging.{function}({', '.join(arguments)})",
                         [*positional, *named.values()])


class Database:
    """A new database. Given ICU, its default collation is not byte order, so that relying on that shows."""

    _numbers = itertools.count(1)
    _templates = {}  # by cluster, then by extension

    def __init__(self, cluster, extension="tagging", options=None):
        self.cluster = cluster
        if options is None and extension and cluster in self._templates:
            options, extension = f"TEMPLATE {self._template_with(extension)} STRATEGY FILE_COPY", False
        elif options is None:
            options = self._default_options()
        self.name = f"test_{next(self._numbers)}"
        self._connections = []
        self._administer(f"CREATE DATABASE {self.name} {options}")
        if extension:
            with self.connect() as connection:
                connection.execute(f"CREATE EXTENSION {extension} CASCADE")

    @classmethod
    def copy_templates_on(cls, cluster):
        """For a cluster that gets many databases, and keeps its installation. A copy takes a quarter of the time."""
        cls._templates[cluster] = {}
        return cluster

    def _template_with(self, extension):
        templates = self._templates[self.cluster]
        if extension not in templates:
            templates[extension] = Database(self.cluster, extension, self._default_options()).name
        return templates[extension]

    def _default_options(self):
        return "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'" if self._server_has_icu() else ""

    def _server_has_icu(self):
        with Connection.connect(self.cluster.dsn()) as connection:
            return connection.value("SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-US-x-icu')")

    def _administer(self, statement):
        with psycopg.connect(self.cluster.dsn(), autocommit=True) as connection:
            connection.execute(statement)

    def connect(self, user=SUPERUSER, cluster=None, settings=None):
        """A connection in autocommit mode; with cluster, to this database on a standby."""
        connection = Connection.connect((cluster or self.cluster).dsn(self.name, user), autocommit=True,
                                        client_encoding="UTF8")
        self._connections.append(connection)
        for name, value in (settings or {}).items():
            connection.execute(sql.SQL("SET {} = {}").format(sql.SQL(name), value))
        return connection

    def run(self, *command, **options):
        """Runs a client program on this database, and returns what it printed."""
        return self.cluster.run(*command, database=self.name, **options)

    def psql(self, script, **options):
        return self.run("psql", "-X", "-v", "ON_ERROR_STOP=1", stdin=script, **options)

    def drop(self):
        for connection in self._connections:
            connection.close()
        self._administer(f"DROP DATABASE {self.name} WITH (FORCE)")
