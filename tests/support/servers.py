"""Real PostgreSQL and Chroma servers on loopback. tests/conftest.py makes fixtures of them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

ROOT = Path(__file__).parents[2]
_STARTING = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_programs():
    """The folder that holds `initdb`, if there is one."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [os.environ["PATH"], *map(str, packaged), str(ROOT / ".cache/postgres/bin")]
    found = shutil.which("initdb", path=os.pathsep.join(places))
    return found and Path(found).resolve().parent


class Server:
    """Keeps its port and its data from one `start` to the next."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.process = free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="evoskill-server-"))

    def launch(self, command, **options):
        if self.process:
            return
        log, deadline = self.folder / "log", time.monotonic() + _STARTING
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=self.folder, **options
            )  # fmt: skip
        while not self.answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()[-2000:]}")
            time.sleep(0.05)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # no checkpoint: the next start is a recovery from a crash

    def __init__(self):
        super().__init__()
        self.password, self._programs, self._account = uuid4().hex, postgres_programs(), {}
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            self._account = {"user": 65534, "group": 65534, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, 65534, 65534)

    def start(self):
        if not (self.folder / "data").exists():
            options = (
                "-D data -U evoskill -A password --pwfile password -E UTF8 --locale C --no-sync"
            )
            command = [self._programs / "initdb", *options.split()]
            subprocess.run(
                command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._account
            )
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c timezone=Asia/Shanghai"
        self.launch([self._programs / "postgres", *options.split()], **self._account)

    def url(self, database):
        return f"postgresql://evoskill:{self.password}@127.0.0.1:{self.port}/{database}"

    def answers(self):
        import psycopg

        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """The URL of an empty one."""
        import psycopg

        name = f"library_{uuid4().hex[:12]}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Chroma(Server):
    stop_signal = signal.SIGKILL

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        options = f"run --path data --host 127.0.0.1 --port {self.port}"
        command = [Path(sys.executable).with_name("chroma"), *options.split()]
        self.launch(command, env=os.environ | {"ANONYMIZED_TELEMETRY": "False"})

    def answers(self):
        try:
            build_opener(ProxyHandler({})).open(f"{self.url}/api/v2/heartbeat", timeout=5).close()
        except OSError:
            return False
        return True
