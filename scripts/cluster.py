"""Throwaway PostgreSQL clusters that run this checkout's build and leave the system's alone."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SUPERUSER = "postgres"
START_TIMEOUT_SECONDS = 120


def _server_account() -> dict[str, Any]:
    """Arguments for subprocess that give up root, as which the server refuses to run."""
    if os.geteuid() != 0:
        return {}
    account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def run_outside_make(*command: str | Path, cwd: Path = ROOT, **variables: str) -> None:
    """Runs a build command as from a shell, without the options of a make that started this program."""
    inherited = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    subprocess.run(command, cwd=cwd, env=inherited | variables, check=True)


def _link_missing(entries: Iterable[Path], directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        if not os.path.lexists(directory / entry.name):
            (directory / entry.name).symlink_to(entry)


class Installation:
    """A private image of the server's installation, with the extension installed into it.

    The server finds its libraries and extensions relative to its own executable. So a copy of that one
    file, among links to everything else, works with any version.

    The extension comes from this checkout, unless install is given: that puts it under the directory it is passed.
    """

    def __init__(self, pg_config: str | None = None, install: Callable[[Path], object] | None = None) -> None:
        self.pg_config: str = pg_config or os.environ.get("PG_CONFIG") or "pg_config"
        self.root = Path(tempfile.mkdtemp(prefix="tagging-stage-"))
        self.bindir = self._staged(self._path("--bindir"))
        try:
            (install or self._install_checkout)(self.root)
            self._add_server()
        except BaseException:
            self.remove()
            raise

    def install_checkout(self) -> None:
        """Runs "make install" over what is there. Open connections keep the library that they have loaded."""
        self._install_checkout(self.root)

    def remove(self) -> None:
        shutil.rmtree(self.root)

    def _path(self, option: str) -> Path:
        return Path(subprocess.check_output([self.pg_config, option], text=True).strip())

    def _staged(self, path: Path) -> Path:
        return self.root / path.relative_to("/")

    def _install_checkout(self, root: Path) -> None:
        run_outside_make("make", "--silent", "install", f"DESTDIR={root}", f"PG_CONFIG={self.pg_config}")

    def _redirect_conda_server(self, *directories: Path) -> None:
        """conda's build has fixed paths, which its installer writes into padded room. Do as that does."""
        server = self.bindir / "postgres"
        code = server.read_bytes()
        for directory in directories:
            staged = bytes(self._staged(directory)) + b"\0"
            code = code.replace(bytes(directory).ljust(len(staged), b"\0"), staged)
        server.write_bytes(code)

    def _add_server(self) -> None:
        bindir, sharedir = self._path("--bindir"), self._path("--sharedir")
        self.bindir.mkdir(parents=True, exist_ok=True)
        # pg_upgrade starts the server through pg_ctl, which looks for it beside its own file.
        for program in "postgres", "pg_ctl":
            shutil.copy(bindir / program, self.bindir)
        if (bindir.parent / "conda-meta").is_dir():
            self._redirect_conda_server(sharedir, self._path("--pkglibdir"))
        for directory in sharedir / "extension", sharedir, self._path("--pkglibdir"), bindir.parent / "lib", bindir:
            _link_missing(directory.glob("*"), self._staged(directory))
        # pgTAP is plain SQL, so Debian's copy also serves a server that came without it.
        _link_missing(Path("/usr/share/postgresql").glob("*/extension/pgtap*"), self._staged(sharedir / "extension"))
        for staged_directory, _, _ in os.walk(self.root):
            os.chmod(staged_directory, 0o755)


class Cluster:
    """A cluster in a temporary directory, reached through a socket there. It is made stopped.

    With standby_of, it starts as a streaming standby of that running cluster.
    """

    def __init__(self, installation: Installation, settings: Mapping[str, str] | None = None,
                 standby_of: "Cluster | None" = None) -> None:
        self.installation = installation
        self.settings = {"listen_addresses": "", "port": "5432", "timezone": "UTC", **(settings or {})}
        self.directory = Path(tempfile.mkdtemp(prefix="tagging-cluster-"))
        self.data = self.directory / "data"
        self.log = self.directory / "server.log"
        self._postmaster: subprocess.Popen[bytes] | None = None

        if account := _server_account():
            os.chown(self.directory, account["user"], account["group"])
        try:
            if standby_of:
                self.run_as_server("pg_basebackup", "--pgdata", str(self.data), "--dbname", standby_of.dsn(),
                                   "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
            else:
                self.run_as_server("initdb", "--pgdata", str(self.data), "--username", SUPERUSER, "--auth=trust",
                                   "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        except BaseException:
            self.remove()
            raise

    def dsn(self, database: str = "postgres", user: str = SUPERUSER) -> str:
        return f"host={self.directory} port={self.settings['port']} dbname={database} user={user}"

    def environment(self, database: str = "postgres") -> dict[str, str]:
        """The environment in which client programs reach this cluster and no other."""
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith("PG") or name == "PG_CONFIG"}
        return inherited | {
            "PATH": f"{self.installation.bindir}{os.pathsep}{os.environ['PATH']}",
            "PGHOST": str(self.directory), "PGPORT": self.settings["port"],
            "PGUSER": SUPERUSER, "PGDATABASE": database, "PGCLIENTENCODING": "UTF8",
        }

    def run(self, *command: str, database: str = "postgres", stdin: str = "", **options: Any) -> str:
        """Runs a client program, such as psql or pg_dump, and returns what it printed."""
        done = subprocess.run(command, env=self.environment(database), input=stdin, capture_output=True,
                              encoding="utf-8", **options)
        if done.returncode != 0:
            raise RuntimeError(f"{command[0]} exited with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}")
        return str(done.stdout)

    def run_as_server(self, *command: str) -> str:
        """Runs a program that works on the data directory, such as pg_ctl or pg_upgrade."""
        return self.run(*command, cwd=self.directory, **_server_account())

    def start(self) -> None:
        options = [f"--{name}={value}" for name, value in self.settings.items()]
        with self.log.open("ab") as log:
            # In a session of its own, so that Ctrl-C at a psql prompt does not reach it.
            self._postmaster = subprocess.Popen(
                ["postgres", "-D", str(self.data), "-k", str(self.directory), *options],
                env=self.environment(), cwd=self.directory, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, **_server_account())
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while subprocess.run(["pg_isready", "--quiet"], env=self.environment()).returncode != 0:
            if self._postmaster.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{self.log.read_text(errors='replace')[-4000:]}")
            time.sleep(0.02)

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        """Shuts down: fast by default, immediately with SIGQUIT."""
        if self._postmaster:
            self._postmaster.send_signal(how)
            self._postmaster.wait()
            self._postmaster = None

    def kill(self) -> None:
        """Sends SIGKILL to every process of the cluster, so that the next start has to recover."""
        if not self._postmaster:
            return
        # While stopped, the postmaster neither forks nor reaps, so its children's ids stay theirs.
        self._postmaster.send_signal(signal.SIGSTOP)
        children = self.run("ps", "-o", "pid=", "--ppid", str(self._postmaster.pid)).split()
        for child in children:
            os.kill(int(child), signal.SIGKILL)
        # A new postmaster refuses to start while any of them still holds the shared memory.
        while any(not state.startswith("Z") for state in self.run("ps", "-o", "stat=", *children).split()):
            time.sleep(0.01)
        self.stop(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def crashes(self) -> list[str]:
        """The log's reports of server processes that died."""
        lines = self.log.read_text(errors="replace").splitlines()
        return [line for line in lines if "was terminated by signal" in line or "Failed process was running" in line]

    def remove(self) -> None:
        self.stop(signal.SIGQUIT)
        # A file system that discards freed blocks waits for the disk at each of the thousands of files.
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(os.unlink, self.directory.glob("data/base/[0-9]*/*")))
        shutil.rmtree(self.directory)
