from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kandev.core.database import Model, db, transaction
from kandev.core.errors import Invalid
from kandev.core.migrations import migrate


@pytest.fixture
def environment(environment, empty_database_url):
    return environment | {"KANDEV_DATABASE_URL": empty_database_url}


def test_the_migrations_build_the_schema_of_the_models(app):
    with app.app_context():
        migrate()
        with db.engine.connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), Model.metadata) == []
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
