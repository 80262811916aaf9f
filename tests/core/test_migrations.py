import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kandev.core import migrations
from kandev.core.database import Model, db, transaction
from kandev.core.errors import Invalid
from kandev.core.migrations import migrate
from tests.review.folders import contents
from tests.support import captures
from tests.support.client import Task, ok
from tests.support.commands import complaint, succeeds
from tests.support.servers import running


@pytest.fixture
def environment(environment, empty_database_url):
    return environment | {"KANDEV_DATABASE_URL": empty_database_url}


def test_the_migrations_build_the_schema_of_the_models(app):
    with app.app_context():
        migrate()
        with db.engine.connect() as connection:
            # Alembic misreads an empty default on SQLite.
            options = {"compare_server_default": db.engine.name == "postgresql"}
            context = MigrationContext.configure(connection, opts=options)
            assert compare_metadata(context, Model.metadata) == []
            for table in Model.metadata.tables.values():
                declared = {
                    check.name for check in table.constraints if isinstance(check, sa.CheckConstraint)
                }
                assert {
                    check["name"] for check in sa.inspect(connection).get_check_constraints(table.name)
                } == declared


def test_several_starts_at_once_migrate_one_after_the_other(app):
    def start(_number):
        with app.app_context():
            migrate()
            return db.session.scalar(sa.text("SELECT count(*) FROM alembic_version"))

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(start, range(4))) == [1] * 4


def test_a_database_from_a_newer_release_is_refused(app):
    with app.app_context():
        migrate()
        with transaction():
            db.session.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(Invalid, match="newer Kandev"):
            migrate()


NEWER = "UPDATE alembic_version SET version_num = '9999'"


@pytest.mark.database("sqlite")
@pytest.mark.parametrize(
    "left_by", [f"{NEWER}", f"{NEWER}; PRAGMA journal_mode=DELETE", "crash"], ids=["wal", "journal", "crash"]
)
def test_a_newer_file_stays_as_it_is_byte_for_byte(environment, home, tmp_path, left_by):
    succeeds(environment, "token")
    sql, end = (NEWER, "os._exit(0)") if left_by == "crash" else (left_by, "c.close()")
    code = f"import os, sqlite3; c = sqlite3.connect('kandev.sqlite3'); c.executescript({sql!r}); {end}"
    subprocess.run([sys.executable, "-c", code], cwd=home, check=True)

    def stored():
        # The -shm file is only an index of the log, which each reader rebuilds.
        return {
            name: entry
            for name, entry in contents(home).items()
            if name not in ("cache", "kandev.sqlite3-shm")
        }

    before = stored()
    assert ("kandev.sqlite3-wal" in before) == (left_by == "crash")
    for command in (["serve", "--port", "0", "--no-open"], ["sweep"], ["backup", tmp_path / "b.zip"]):
        assert "newer Kandev" in complaint(environment, *command)
    assert stored() == before


@pytest.mark.database("sqlite")
def test_another_program_s_database_is_refused(environment, home):
    with closing(sqlite3.connect(home / "kandev.sqlite3")) as database:
        database.execute("CREATE TABLE orders (id)")
    before = contents(home)
    assert "another program" in complaint(environment, "sweep")
    assert contents(home) == before


@pytest.mark.database("postgresql")
def test_a_database_that_cannot_hold_every_letter_is_refused(environment, postgresql):
    url = postgresql.new_database(empty=True, options="ENCODING LATIN1")
    assert "UTF8" in complaint(environment | {"KANDEV_DATABASE_URL": url}, "sweep")


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """`next_release(last_step)` adds a migration that replaces the table on which all others hang."""

    def release(last_step="pass"):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
        (folder / "versions/9000_colour.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = '9000', {migrations.known_revisions()[-1]!r}\n"
            "def upgrade():\n"
            "    with op.batch_alter_table('tasks') as tasks:\n"
            "        tasks.add_column(sa.Column('colour', sa.Text))\n"
            "        tasks.alter_column('step', nullable=True)\n"
            f"    {last_step}\n"
        )
        monkeypatch.setattr(migrations, "FOLDER", folder)

    return release


@pytest.fixture
def stored(environment, workspace):
    with running(environment, workspace) as server:
        task = server.new_task()
        task.add(captures.screenshot(task.upload()))
        return task.pending()


def assert_still(stored, environment, workspace):
    with running(environment, workspace) as server:
        assert Task(server, stored["task_id"]).pending()["items"] == stored["items"]
        ok(server.request("DELETE", f"/tasks/{stored['task_id']}"))


def test_an_upgrade_keeps_every_row_and_takes_older_backups(
    stored, environment, workspace, next_release, tmp_path
):
    next_release()
    succeeds(environment, "backup", tmp_path / "older.zip")
    assert_still(stored, environment, workspace)
    succeeds(environment, "restore", tmp_path / "older.zip")
    assert_still(stored, environment, workspace)


@pytest.mark.database("sqlite")
def test_an_upgrade_first_takes_a_backup_that_the_older_release_restores(
    stored, environment, home, workspace, next_release, monkeypatch
):
    assert not (home / "backups").exists()
    next_release("op.execute('DELETE FROM tasks')")
    for _start in range(2):
        assert "no such task" in complaint(environment, "feedback", "list", stored["task_id"])
    [backup] = (home / "backups").iterdir()
    monkeypatch.undo()
    succeeds(environment, "restore", backup)
    assert_still(stored, environment, workspace)


def test_an_upgrade_that_fails_changes_nothing(stored, environment, workspace, next_release, monkeypatch):
    next_release("op.execute('DELETE FROM task_preview_feedback'); op.execute('DROP TABLE nothing_here')")
    assert "nothing_here" in complaint(environment, "sweep")
    monkeypatch.undo()
    assert_still(stored, environment, workspace)


def test_no_upgrade_happens_under_a_running_server(kandev, environment, next_release):
    next_release()
    assert f"older Kandev is running at {kandev.url}" in complaint(environment, "sweep")
