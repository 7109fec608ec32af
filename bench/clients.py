"""Connections to PostgreSQL and Redis whose calls are timed by stopwatch.cpp."""

import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from cluster import ROOT

Call = tuple[str, ...]  # a statement and its parameters, or a Redis command
MOST_CALLS = 100_000

_stopwatch = ctypes.CDLL(str(ROOT / "build/bench/stopwatch.so"))
_OnAnswer = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class _Call(ctypes.Structure):
    _fields_ = [("length", ctypes.c_int), ("words", ctypes.POINTER(ctypes.c_char_p))]


class _Job(ctypes.Structure):
    _fields_ = [("calls", ctypes.POINTER(_Call)), ("call_count", ctypes.c_long), ("least", ctypes.c_long),
                ("most", ctypes.c_long), ("seconds", ctypes.c_double),
                ("latencies", ctypes.POINTER(ctypes.c_double)), ("on_answer", _OnAnswer)]


class Failure(Exception):
    """A call failed or gave a wrong answer."""


class TimedOut(Failure):
    pass


def array(values: Iterable[object]) -> str:
    """An array literal. The benchmark's names and keys hold no quotes or backslashes."""
    return "{" + ",".join(f'"{value}"' for value in values) + "}"


@dataclass
class Sample:
    seconds: list[float]
    answers: list[str]

    @property
    def ms(self) -> float:
        """The mean, over the distinct calls, of each one's median."""
        calls = len(self.answers)
        return 1000 * statistics.mean(statistics.median(self.seconds[call::calls]) for call in range(calls))


class Job:
    """Calls laid out for the stopwatch: all of them round and round, or with once, each at most once."""

    def __init__(self, calls: Sequence[Call], seconds: float, once: bool = False) -> None:
        self._answers: list[str] = []
        self._words = [(ctypes.c_char_p * len(call))(*(word.encode() for word in call)) for call in calls]
        most = len(calls) if once else max(MOST_CALLS, len(calls))
        self._job = _Job(
            (_Call * len(calls))(*(_Call(len(words), words) for words in self._words)), len(calls),
            1 if once else len(calls), most, seconds, (ctypes.c_double * most)(),
            _OnAnswer(0) if once else _OnAnswer(lambda answer: self._answers.append(answer.decode())))

    def run(self, function: str, target: object) -> Sample | None:
        self._answers.clear()
        done = getattr(_stopwatch, function)(target, ctypes.byref(self._job))
        return Sample(self._job.latencies[:done], list(self._answers)) if done >= 0 else None


class Session:
    def __init__(self, dsn: str) -> None:
        # psycopg must not manage prepared statements: it would deallocate ours with its own.
        self.connection = psycopg.connect(dsn, autocommit=True, prepare_threshold=None)
        self._prepared: dict[str, str] = {}

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(sql.encode(), parameters or None)
        return cursor.fetchall() if cursor.description else []

    def value(self, sql: str, *parameters: object) -> Any:
        return self.rows(sql, *parameters)[0][0]

    def execute(self, sql: str) -> float:
        """Runs statements and returns the seconds that they took."""
        start = time.perf_counter()
        self.connection.execute(sql.encode())
        return time.perf_counter() - start

    def job(self, calls: Sequence[Call], seconds: float, once: bool = False) -> Job:
        for sql in {call[0] for call in calls} - self._prepared.keys():
            self._prepared[sql] = f"s{len(self._prepared)}"
            self.execute(f"PREPARE {self._prepared[sql]} AS {sql}")
        return Job([(self._prepared[call[0]], *call[1:]) for call in calls], seconds, once)

    def run(self, job: Job, function: str = "time_prepared") -> Sample:
        if sample := job.run(function, ctypes.c_void_p(getattr(self.connection.pgconn, "pgconn_ptr"))):
            return sample
        message = self.connection.pgconn.error_message.decode()
        raise TimedOut(message) if "statement timeout" in message else Failure(message)

    def time(self, calls: Sequence[Call], seconds: float) -> Sample:
        return self.run(self.job(calls, seconds))

    def time_unprepared(self, call: Call) -> Sample:
        return self.run(Job([call], 0), "time_unprepared")

    def round_trip_ms(self) -> float:
        return 1000 * statistics.median(self.time([("SELECT 1",)] * 500, 0).seconds)

    def process_file(self, name: str) -> str:
        return Path(f"/proc/{self.connection.info.backend_pid}/{name}").read_text()


@dataclass
class Redis:
    socket: Path

    def time(self, calls: Sequence[Call], seconds: float) -> Sample:
        if sample := Job(calls, seconds).run("time_redis", bytes(self.socket)):
            return sample
        raise Failure(f"Redis failed on {calls[0][0]}")


@contextmanager
def redis_server() -> Iterator[Redis]:
    with tempfile.TemporaryDirectory(prefix="tagging-redis-") as directory:
        socket = Path(directory) / "socket"
        command = ["redis-server", "--port", "0", "--unixsocket", str(socket), "--save", "", "--dir", directory]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                while not socket.exists() and server.poll() is None:
                    time.sleep(0.05)
                yield Redis(socket)
            finally:
                server.terminate()
