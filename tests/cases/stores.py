"""A PostgreSQL server on loopback, and DuckDB to write and read Parquet with."""

import ctypes
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "s3cr/et@pw"
PASSWORD_IN_URL = "s3cr%2Fet%40pw"


def duckdb(sql):
    library = ctypes.CDLL(os.environ["HGNN_DUCKDB"])
    database, connection = ctypes.c_void_p(), ctypes.c_void_p()
    library.duckdb_open(None, ctypes.byref(database))
    library.duckdb_connect(database, ctypes.byref(connection))
    failed = library.duckdb_query(connection, sql.encode(), None)
    library.duckdb_disconnect(ctypes.byref(connection))
    library.duckdb_close(ctypes.byref(database))
    assert not failed, sql


class Postgres:
    def __init__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        self.programs = Path(next(file for file in found if file)).resolve().parent
        self.folder = Path(tempfile.mkdtemp())
        self.user = "nobody" if os.geteuid() == 0 else None  # the server refuses root
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.run("initdb", "-NU", "shop", "-A", "password", "--pwfile=password", "-EUTF8", "data")
        options = f"-p {self.port} -h 127.0.0.1 -k '' -F -c TimeZone=Asia/Tokyo -c DateStyle=German"
        self.run("pg_ctl", "start", "-wD", "data", "-l", "log", "-o", options)

    def run(self, program, *arguments, text=None):
        done = subprocess.run(
            [self.programs / program, *arguments],
            cwd=self.folder,
            user=self.user,
            input=text,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def url(self, database="postgres", password=PASSWORD_IN_URL):
        return f"postgresql://shop:{password}@127.0.0.1:{self.port}/{database}"

    def sql(self, text, database="postgres"):
        return self.run("psql", "-XqAt", "-vON_ERROR_STOP=1", self.url(database), text=text)

    def stop(self):
        self.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
        shutil.rmtree(self.folder)
