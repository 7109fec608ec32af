"""Search engines that run beside the database, each with an index of its own copy of the table."""

import http.client
import json
import math
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from clients import Failure, Sample
from cluster import ROOT
from entrants import Entrant
from peer_queries import GENERIC, Plan
from queries import PAGE_ROWS, TOP_ROWS, Change, Query

Document = dict[str, Any]  # of FIELDS
FIELDS = "id", "author", "score", "views", "status", "tags"
MOST_NAMED_TAGS = 3  # in a query; they are left out of its facets
START_TIMEOUT_SECONDS = 120


def _output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def _sort_keys(query: Query) -> list[str]:
    return [*([] if query.sort == "newest" else [query.sort.replace(" ", ":")]), "id:desc"]


class Engine(Entrant, ABC):
    """A change goes to the table, and then its row to the index. Reads wait for that, untimed."""

    def __init__(self, name: str, dsn: str, directory: Path) -> None:
        super().__init__(name, dsn, connections=0)
        self.directory = directory

    @abstractmethod
    def build(self) -> None:
        """Indexes the whole table."""

    @abstractmethod
    def index(self, documents: list[Document], deleted: Iterable[int]) -> None:
        """Returns once a read would see the changes."""

    @abstractmethod
    def read(self, query: Query) -> Sample:
        """A whole page, in the form in which the other peers answer."""

    def documents(self, where: str = "true", *parameters: object) -> list[Document]:
        rows = self.writer.rows(f"SELECT {', '.join(FIELDS)} FROM posts WHERE {where} ORDER BY id", *parameters)
        return [dict(zip(FIELDS, row)) for row in rows]

    def serve(self, requests: Sequence[Query | Change], plan: Plan | None = GENERIC,
              seconds: float = math.inf) -> Sample:
        sample = Sample()
        for _, group in groupby(requests, type):
            run = list(group)
            if changes := [request for request in run if isinstance(request, tuple)]:
                self.writer.time(changes)
                changed = {int(change[1]) for change in changes}
                documents = self.documents("id = ANY (%s)", list(changed))
                self.index(documents, changed - {document["id"] for document in documents})
            for request in run:
                if isinstance(request, Query) and sum(sample.seconds) < seconds:
                    sample.add(self.read(request))
        return sample


class Lucene(Engine):
    """Timed inside its process, so it pays for no round trip, and not for its garbage collector's threads."""

    def __init__(self, dsn: str, directory: Path) -> None:
        super().__init__("Lucene", dsn, directory)
        jars = [path for path in _output("dpkg-query", "--listfiles", "liblucene8-java").split()
                if path.startswith(("/usr/share/java/lucene-core-", "/usr/share/java/lucene-facet-"))]
        self._process = subprocess.Popen(
            ["java", "-XX:+UseParallelGC", "-Xms1g", "-XX:+AlwaysPreTouch", "-cp", ":".join(jars),
             Path(__file__).with_name("LuceneSearcher.java"), directory],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    @staticmethod
    def install() -> str:
        """Returns the version."""
        subprocess.run([ROOT / "scripts/install-packages", "engines"], check=True)
        package = _output("dpkg-query", "--show", "--showformat=${Version}", "liblucene8-java")
        return f"Lucene {package} (Debian) on {_output('java', '--version').splitlines()[0]}"

    def close(self) -> None:
        self._process.communicate()
        super().close()

    def _ask(self, commands: Iterable[Iterable[object]]) -> str:
        """Only the last command may be one that has a reply."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.writelines("\t".join(map(str, command)) + "\n" for command in commands)
        self._process.stdin.flush()
        if not (reply := self._process.stdout.readline()):
            raise Failure("Lucene's process has ended")
        return reply

    def build(self) -> None:
        self.index(self.documents(), [])
        self._ask([["merge"], ["refresh"]])

    def index(self, documents: list[Document], deleted: Iterable[int]) -> None:
        self._ask([*(["put", *(document[field] for field in FIELDS[:-1]), " ".join(document["tags"])]
                     for document in documents), *(["delete", key] for key in deleted), ["refresh"]])

    def read(self, query: Query) -> Sample:
        conditions = (f"{field} {tests['=']}" if "=" in tests else
                      f"{field} {tests.get('>=', 0)} {int(tests.get('<', 2**63)) - 1}"
                      for field, tests in query.tests_by_field.items())
        cpu, wall, page = self._ask([[
            "page", *map(" ".join, (query.all_of, query.any_of, query.none_of)), ",".join(conditions),
            ",".join(_sort_keys(query)), PAGE_ROWS, TOP_ROWS]]).split("\t", 2)
        return Sample([int(wall) / 1e9], [page], int(cpu) / 1e9)


class Meilisearch(Engine):
    """Timed as PostgreSQL is: by the server's processor time for a request on a connection that stays open."""

    PREFIX = ROOT / "build/bench/meilisearch"
    PROGRAM = PREFIX / "bin/meilisearch"

    def __init__(self, dsn: str, directory: Path) -> None:
        super().__init__("Meilisearch", dsn, directory)
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = "{}:{}".format(*free.getsockname())
        self._process = subprocess.Popen(
            [self.PROGRAM, "--no-analytics", "--http-addr", address, "--log-level", "ERROR",
             "--http-payload-size-limit", "2GB", "--max-indexing-memory", "2GB"],
            cwd=directory, env={"LC_ALL": "C"}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._connection, self._used = http.client.HTTPConnection(address), -math.inf
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while True:
            try:
                self._connection.connect()
                break
            except ConnectionRefusedError:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    self.close()
                    raise Failure("Meilisearch did not start") from None
                time.sleep(0.05)

    @classmethod
    def install(cls) -> str:
        """Returns the version."""
        if not cls.PROGRAM.exists():
            subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", cls.PREFIX, "--override-channels",
                            "--channel", "conda-forge", "meilisearch"], check=True)
        return f"{_output(cls.PROGRAM, '--version').capitalize()} (conda-forge)"

    def close(self) -> None:
        self._connection.close()
        self._process.terminate()
        self._process.wait()
        super().close()

    def _stay_connected(self) -> None:
        """The server closes a connection that is idle for five seconds."""
        if time.monotonic() - self._used > 2:
            self._connection.close()
            self._connection.request("GET", "/health")
            self._connection.getresponse().read()
        self._used = time.monotonic()

    def _request(self, method: str, path: str, body: object = None) -> Any:
        sent = None if body is None else json.dumps(body).encode()
        self._stay_connected()
        self._connection.request(method, path, sent, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        reply = json.loads(response.read())
        if response.status >= 400:
            raise Failure(f"Meilisearch: {reply}")
        return reply

    def _complete(self, method: str, path: str, body: object) -> None:
        task = f"/tasks/{self._request(method, f'/indexes/posts/{path}', body)['taskUid']}"
        while (state := self._request("GET", task))["status"] in ("enqueued", "processing"):
            time.sleep(0.02)
        if state["status"] != "succeeded":
            raise Failure(f"Meilisearch: {state}")

    def _cpu_seconds(self) -> float:
        time.sleep(0.0002)  # the kernel brings a thread's figure up to date once it waits again
        # The kernel's number for the processor clock of a whole process, as clock_getcpuclockid makes it.
        return time.clock_gettime(~self._process.pid << 3 | 2)

    def build(self) -> None:
        self._complete("PATCH", "settings", {
            "searchableAttributes": ["status"], "rankingRules": ["sort"], "filterableAttributes": FIELDS[1:],
            "sortableAttributes": ["id", "score", "views"], "pagination": {"maxTotalHits": 2**31},
            "faceting": {"maxValuesPerFacet": TOP_ROWS + MOST_NAMED_TAGS, "sortFacetValuesBy": {"*": "count"}}})
        self.index(self.documents(), [])

    def index(self, documents: list[Document], deleted: Iterable[int]) -> None:
        if documents:
            self._complete("POST", "documents?primaryKey=id", documents)
        if keys := list(deleted):
            self._complete("POST", "documents/delete-batch", keys)

    def read(self, query: Query) -> Sample:
        tests = [*(f"tags = '{tag}'" for tag in query.all_of), *(f"tags != '{tag}'" for tag in query.none_of),
                 *([f"tags IN {list(query.any_of)}"] if query.any_of else [])]
        for field, bounds in query.tests_by_field.items():
            tests += ([f"{field} {bounds['>=']} TO {int(bounds['<']) - 1}"] if len(bounds) == 2 else
                      [f"{field} {operator} {value}" for operator, value in bounds.items()])
        self._stay_connected()
        cpu, start = self._cpu_seconds(), time.perf_counter()
        # Asking by page makes the total exact.
        page = self._request("POST", "/indexes/posts/search", {
            "filter": tests, "sort": _sort_keys(query), "page": 1, "hitsPerPage": PAGE_ROWS, "facets": ["tags"],
            "attributesToRetrieve": ["id", "tags"]})
        wall, cpu = time.perf_counter() - start, self._cpu_seconds() - cpu
        named = query.all_of + query.any_of + query.none_of
        facets = [f"{tag} {uses}" for tag, uses in page["facetDistribution"]["tags"].items() if tag not in named]
        rows = (f"{hit['id']} {' '.join(hit['tags'])}" for hit in page["hits"])
        return Sample([wall], [f"{','.join(rows)}\t{page['totalHits']}\t{','.join(facets[:TOP_ROWS])}\t"], cpu)
