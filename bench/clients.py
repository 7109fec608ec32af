"""Connections whose calls are timed by stopwatch.cpp, and whose backends are watched through /proc."""

import ctypes
import math
import re
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import psycopg
from cluster import ROOT

Call = tuple[str, ...]  # a statement and its parameters


class _Call(ctypes.Structure):
    _fields_ = [("connection", ctypes.c_void_p), ("statement", ctypes.c_char_p), ("prepared", ctypes.c_bool),
                ("parameter_count", ctypes.c_int), ("parameters", ctypes.POINTER(ctypes.c_char_p))]


_ReportSeconds, _ReportAnswer = ctypes.CFUNCTYPE(None, ctypes.c_double), ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_time_calls = ctypes.CDLL(str(ROOT / "build/bench/stopwatch.so")).time_calls
_time_calls.argtypes = [ctypes.POINTER(_Call), ctypes.c_size_t, ctypes.c_double, _ReportSeconds, _ReportAnswer]
_time_calls.restype = ctypes.c_void_p


class Failure(Exception):
    """A call failed or gave a wrong answer."""


class TimedOut(Failure):
    pass


def array(values: Iterable[object]) -> str:
    """An array literal. The benchmark's names and keys hold no quotes or backslashes."""
    return "{" + ",".join(f'"{value}"' for value in values) + "}"


@dataclass
class Sample:
    """The latency and the answer of each call, and the processor time that the backends spent on all of them."""
    seconds: list[float] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    cpu_seconds: float = 0

    def add(self, other: "Sample") -> None:
        self.seconds += other.seconds
        self.answers += other.answers
        self.cpu_seconds += other.cpu_seconds


class Session:
    def __init__(self, dsn: str) -> None:
        # psycopg must not manage prepared statements: it would deallocate ours with its own.
        self.connection = psycopg.connect(dsn, autocommit=True, prepare_threshold=None)
        self.address: int = getattr(self.connection.pgconn, "pgconn_ptr")
        self.pid = self.connection.info.backend_pid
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

    def prepare(self, sql: str) -> str:
        if sql not in self._prepared:
            self._prepared[sql] = f"s{len(self._prepared)}"
            self.execute(f"PREPARE {self._prepared[sql]} AS {sql}")
        return self._prepared[sql]

    def time(self, calls: Iterable[Call], seconds: float = math.inf, prepared: bool = True) -> Sample:
        return Script([(self, call) for call in calls], prepared).run([self], seconds)

    def cpu_seconds(self) -> float:
        time.sleep(0.0001)  # the kernel brings the figure up to date once the backend waits again
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e9

    def private_bytes(self) -> int:
        return 1024 * sum(map(int, re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())))

    def setting_bytes(self, name: str) -> int:
        return int(self.value("SELECT pg_size_bytes(current_setting(%s))", name))

    def watch(self, sql: str) -> tuple[list[tuple[Any, ...]], dict[str, float]]:
        """A statement's rows; its seconds, and the private memory that the backend gained at most and kept."""
        before = peak = self.private_bytes()
        start = time.perf_counter()
        with ThreadPoolExecutor() as pool:
            work = pool.submit(self.rows, sql)
            while not wait([work], 0.005).done:
                peak = max(peak, self.private_bytes())
        seconds, after = time.perf_counter() - start, self.private_bytes()
        return work.result(), {"seconds": seconds, "peak": max(peak, after) - before, "kept": after - before}


class Script:
    """Calls, each on its connection, laid out for the stopwatch."""

    def __init__(self, steps: Sequence[tuple[Session, Call]], prepared: bool = True) -> None:
        self._sessions = [session for session, _ in steps]
        self._calls = (_Call * len(steps))(*(
            _Call(session.address, (session.prepare(sql) if prepared else sql).encode(), prepared, len(parameters),
                  (ctypes.c_char_p * len(parameters))(*map(str.encode, parameters)))
            for session, (sql, *parameters) in steps))

    def run(self, measured: Sequence[Session], seconds: float = math.inf) -> Sample:
        """Makes the calls until the time is up. Only those on the measured connections are in the sample."""
        latencies: list[float] = []
        answers: list[bytes] = []
        # A callback in Python could take a signal, and ctypes would swallow the exception that should end the run.
        reports = _ReportSeconds(latencies.append), _ReportAnswer(answers.append)
        before = sum(map(Session.cpu_seconds, measured))
        if failed := _time_calls(self._calls, len(self._calls), seconds, *reports):
            message = next(s for s in self._sessions if s.address == failed).connection.pgconn.error_message.decode()
            raise TimedOut(message) if "statement timeout" in message else Failure(message)
        spent = sum(map(Session.cpu_seconds, measured)) - before
        kept = [caller in measured for caller in self._sessions]
        return Sample(list(compress(latencies, kept)), [answer.decode() for answer in compress(answers, kept)], spent)
