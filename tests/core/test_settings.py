import stat

import pytest

from kandev.core import engines
from kandev.core.errors import Invalid
from kandev.core.settings import Settings
from tests.support.client import TOKEN
from tests.support.commands import complaint, succeeds
from tests.support.servers import running


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def read(home, **variables):
    return Settings.from_environment({"KANDEV_HOME": str(home), **variables})


def test_a_home_of_kandev_s_own_becomes_private(home, tmp_path):
    (home / "config.toml").touch()
    home.chmod(0o755)
    assert (mode(read(home).home), mode(read(tmp_path / "new/home").home)) == (0o700, 0o700)


def test_a_folder_that_holds_other_things_keeps_its_mode_and_shows_no_data(home, workspace):
    (home / "holiday.jpg").touch()
    home.chmod(0o755)
    with running({"KANDEV_HOME": str(home), "KANDEV_TOKEN": TOKEN}, workspace) as server:
        server.new_task().upload()
        readable = {path.name for path in home.iterdir() if mode(path) & 0o077 and path.suffix != ".lock"}
    assert (mode(home), readable - {"cache", "unsettled"}) == (0o755, {"holiday.jpg"})


def test_a_folder_in_which_everyone_writes_is_refused_as_it_is(home):
    home.chmod(0o1777)
    assert "KANDEV_HOME" in complaint({"KANDEV_HOME": str(home)}, "token")
    assert (mode(home), list(home.iterdir())) == (0o1777, [])


def test_a_home_may_have_any_name(tmp_path):
    home = tmp_path / "Mes données? 100%25 #1"
    for command in (["token"], ["backup", tmp_path / "b.zip"], ["restore", tmp_path / "b.zip"]):
        succeeds({"KANDEV_HOME": f' "{home}"\r\n'}, *command)
    assert ((home / "kandev.sqlite3").exists(), len(list(tmp_path.iterdir()))) == (True, 2)


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("allowed_hosts", "https://Box.ts.net:8443/, b.lan;c.lan:80", {"box.ts.net", "b.lan", "c.lan"}),
        ("preview_ports", "'8001 – 8003'", range(8001, 8004)),
        ("preview_ports", "8001..8003", range(8001, 8004)),
        ("preview_ports", "8001", range(8001, 8002)),
        ("github_api_url", "git.example.com/api/v3/", "https://git.example.com/api/v3"),
    ],
)
def test_a_setting_is_read_as_people_type_it(home, name, typed, meant):
    assert getattr(read(home, **{f"KANDEV_{name.upper()}": typed}), name) == meant


@pytest.mark.parametrize(
    ("name", "typed"),
    [("ALLOWED_HOSTS", "*.ts.net"), ("PREVIEW_PORTS", "9-8"), ("PREVIEW_PORTS", "1-70000")],
)
def test_a_setting_that_cannot_work_is_named(home, name, typed):
    with pytest.raises(Invalid, match=f"KANDEV_{name}"):
        read(home, **{f"KANDEV_{name}": typed})


@pytest.mark.parametrize("scheme", ["postgres", "PostgreSQL", "postgresql+psycopg2", "postgresql+asyncpg"])
def test_a_database_address_may_be_copied_from_another_program(home, scheme):
    url = engines.parse(f"{scheme}://me:p%40ss@db.lan/kandev?connect_timeout=9", home)
    assert (url.drivername, url.password, url.query["connect_timeout"]) == ("postgresql+psycopg", "p@ss", "9")


def test_a_database_file_lies_in_the_home_unless_its_path_is_full(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home / "me"))
    files = [engines.parse(f"sqlite:///{path}", home).database for path in ("a.db", "~/a.db", home / "b.db")]
    assert files == [str(home / name) for name in ("a.db", "me/a.db", "b.db")]


@pytest.mark.parametrize(
    "url",
    [
        "sqlite://",
        "sqlite:///:memory:",
        "sqlite://a.db",
        "mysql://me:hunter2@/kandev",
        "postgresql://me:hunter2/kandev",
        "postgresql://me:a@hunter2@localhost/kandev",
    ],
)
def test_a_bad_database_address_is_named_without_its_password(home, url):
    with pytest.raises(Invalid, match="KANDEV_DATABASE_URL") as refusal:
        engines.parse(url, home)
    assert "hunter2" not in str(refusal.value)
