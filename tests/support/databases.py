"""A fresh database for each test that uses one: SQLite, and with --all also PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from kandev.core.app import create_core_app
from kandev.core.database import db
from kandev.core.migrations import migrate
from kandev.core.settings import Settings

KINDS = ("sqlite", "postgresql")


def pytest_addoption(parser):
    parser.addoption("--database", choices=KINDS, help="run only the tests that use a database, on this one")


def pytest_configure(config):
    config.addinivalue_line("markers", "database(kind): is about this one, sqlite or postgresql")


def pytest_generate_tests(metafunc):
    if "database_url" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("database")
        metafunc.parametrize("database_url", only.args if only else KINDS, indirect=True)


def pytest_collection_modifyitems(config, items):
    chosen = config.getoption("--database")
    kinds = {chosen} if chosen else {None, *KINDS} if config.getoption("--all") else {None, "sqlite"}
    items[:] = [item for item in items if _kind(item) in kinds]


def _kind(item):
    return item.callspec.params.get("database_url") if hasattr(item, "callspec") else None


@pytest.fixture
def database_url(request, tmp_path):
    if request.param == "sqlite":
        (tmp_path / "home").mkdir(exist_ok=True)
        yield f"sqlite:///{shutil.copy(request.getfixturevalue('migrated_sqlite'), tmp_path / 'home')}"
    else:
        cluster = request.getfixturevalue("postgresql")
        yield cluster.new_database()
        cluster.drop_databases()


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    with other_process({}, home := tmp_path_factory.mktemp("template")):
        migrate()
    return home / "kandev.sqlite3"


class Cluster:
    """A PostgreSQL server that listens only on a socket in its folder."""

    def __init__(self, folder, disk=None):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert initdb, "--all needs the PostgreSQL server's programs: install them, or put initdb on PATH"
        self.folder, self._programs, self._databases = folder, Path(initdb).parent, []
        self._data = f"{disk.folder if disk else folder}/data"
        # PostgreSQL refuses to run as root.
        self._prefix = [*disk.enter, "unshare", "--map-user=1", "--map-group=1"] if disk else []
        self._user = "nobody" if os.geteuid() == 0 and not disk else None
        if self._user:
            shutil.chown(folder, self._user)
            # For a server that a test starts without root's right to pass every folder.
            Path(folder).chmod(0o710)
        # As on most servers, and unlike in SQLite, text sorts by language and the clock is not on UTC.
        language = ("--no-locale", "--locale-provider=icu", "--icu-locale=en-US", "--encoding=UTF8")
        self._run("initdb", "-U", "postgres", "--auth=trust", "--no-sync", *language)
        self.start()

    def start(self):
        options = f"-k {self.folder} -c listen_addresses= -c fsync=off -c timezone=Asia/Kolkata"
        self._run("pg_ctl", "-l", f"{self.folder}/log", "-o", options, "start")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "-m", mode, "stop")

    def url(self, name):
        return f"postgresql://postgres@/{name}?host={self.folder}"

    def new_database(self, *, empty=False, options=""):
        self._databases.append(name := f"test_{uuid.uuid4().hex}")
        self.execute(f"CREATE DATABASE {name} TEMPLATE {'template0' if empty else 'migrated'} {options}")
        return self.url(name)

    def drop_databases(self):
        while self._databases:
            self.execute(f"DROP DATABASE IF EXISTS {self._databases.pop()} WITH (FORCE)")

    def execute(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def _run(self, program, *arguments):
        command = [*self._prefix, self._programs / program, "-D", self._data, *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def temporary_cluster(disk=None):
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder, disk)
        try:
            yield cluster
        finally:
            cluster.stop("immediate")


@pytest.fixture(scope="session")
def postgresql(tmp_path_factory):
    with temporary_cluster() as cluster:
        cluster.execute("CREATE DATABASE migrated")
        with other_process(
            {"KANDEV_DATABASE_URL": cluster.url("migrated")}, tmp_path_factory.mktemp("template")
        ):
            migrate()
        yield cluster


@contextmanager
def other_process(environment, home):
    """It shares nothing with the others but the database."""
    with create_core_app(Settings.from_environment(environment | {"KANDEV_HOME": str(home)})).app_context():
        yield
        db.session.close()
        db.engine.dispose()


@pytest.fixture
def empty_database_url(request, database_url):
    """Of the same kind, and without tables. A test's database is otherwise migrated already."""
    if database_url.startswith("sqlite"):
        Path(database_url.removeprefix("sqlite:///")).unlink()
        return database_url
    return request.getfixturevalue("postgresql").new_database(empty=True)
