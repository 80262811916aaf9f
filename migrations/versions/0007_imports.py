"""Imported sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("task_sessions", sa.Column("import_key", sa.Text()))
    op.add_column("task_sessions", sa.Column("origin", sa.JSON(none_as_null=True)))
    op.create_index("ix_task_sessions_import_key", "task_sessions", ["import_key"], unique=True)
