"""Database servers of the tests' own: each in a temporary folder, on a socket there and no port."""

import getpass
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from glob import glob

import psycopg
import pymysql
import pytest

PATIENCE_SECONDS = 120


def program(*names):
    """Debian keeps these off a user's PATH."""
    folders = [os.environ["PATH"], "/usr/sbin", *glob("/usr/lib/postgresql/*/bin")]
    found = (shutil.which(name, path=folder) for folder in folders for name in names)
    if path := next(filter(None, found), None):
        return os.path.realpath(path)
    absent = pytest.fail if os.environ.get("CART_REQUIRE_DATABASES") else pytest.skip
    return absent(f"{names[0]} is not installed")


@contextmanager
def postgresql():
    server = program("postgres")
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        initdb = os.path.join(os.path.dirname(server), "initdb")
        prepare = [initdb, "-D", "data", "-U", "cart", "-E", "UTF8", "--no-locale", "--no-sync"]
        serve = [server, "-D", "data", "-k", folder, "-F", "-c", "listen_addresses="]

        def connect():
            return psycopg.connect(host=folder, user="cart", dbname="postgres", autocommit=True)

        with _serving(folder, prepare, serve, connect, signal.SIGINT, user) as connection:
            yield connection


@contextmanager
def mysql():
    server = program("mariadbd", "mysqld")
    with tempfile.TemporaryDirectory() as folder:
        socket = f"{folder}/socket"
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        serve = [server, *options, f"--socket={socket}", "--skip-networking"]
        if server.endswith("mariadbd"):
            prepare = [program("mariadb-install-db"), *options]
            prepare.append("--auth-root-authentication-method=normal")
        else:
            prepare = [server, *options, "--initialize-insecure"]
            serve.append("--mysqlx=OFF")

        def connect():
            return pymysql.connect(unix_socket=socket, user="root", autocommit=True)

        with _serving(folder, prepare, serve, connect, signal.SIGTERM) as connection:
            connection.cursor().execute("CREATE DATABASE cart CHARACTER SET utf8mb4")
            connection.select_db("cart")
            yield connection


@contextmanager
def _serving(folder, prepare, serve, connect, stop, user=None):
    how = {"cwd": folder, "user": user, "stderr": subprocess.STDOUT}
    subprocess.run(prepare, check=True, **how)
    with tempfile.TemporaryFile() as log, subprocess.Popen(serve, stdout=log, **how) as process:
        try:
            with _connected(connect, process, log) as connection:
                yield connection
        finally:
            process.send_signal(stop)


def _connected(connect, process, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return connect()
        except (psycopg.OperationalError, pymysql.OperationalError):
            time.sleep(0.05)
    log.seek(0)
    return pytest.fail(f"{process.args[0]} did not start: {log.read().decode()}")
