"""A session's models, modes and commands, and the request to install its adapter."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for column in (
        sa.Column("options", sa.JSON(), server_default="{}", nullable=False),
        sa.Column("choices", sa.JSON(), server_default="{}", nullable=False),
        sa.Column("commands", sa.JSON(), server_default="[]", nullable=False),
        sa.Column("install_requested", sa.Boolean(), server_default=sa.false(), nullable=False),
    ):
        op.add_column("task_sessions", column)
