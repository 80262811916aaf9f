"""Steps, archiving and worktrees."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("tasks", sa.Column("step", sa.Text(), nullable=False, server_default="backlog"))
    op.add_column("tasks", sa.Column("archived_at", sa.DateTime()))
    for name in ("repository_path", "worktree_path", "branch"):
        op.add_column("tasks", sa.Column(name, sa.Text()))
