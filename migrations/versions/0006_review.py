"""Turns with their checkpoints, and the items that are up for review."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "review_turns",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("checkpoint_before", sa.Text(), nullable=True),
        sa.Column("checkpoint_after", sa.Text(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("changed_files", sa.Integer(), nullable=False),
        sa.Column("reverted", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["id"], ["messages.id"], name=op.f("fk_review_turns_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_review_turns_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_review_turns")),
    )
    op.create_index(op.f("ix_review_turns_task_id"), "review_turns", ["task_id"])
    op.create_table(
        "review_items",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("turn_id", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("capture", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("sighting", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("image", sa.LargeBinary(), nullable=True),
        sa.Column("image_digest", sa.Text(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("follow_up", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "outcome IN ('changed', 'unchanged', 'not_found', 'unsure')", name=op.f("ck_review_items_outcome")
        ),
        sa.CheckConstraint("verdict IN ('accepted', 'reopened')", name=op.f("ck_review_items_verdict")),
        sa.ForeignKeyConstraint(
            ["turn_id"], ["review_turns.id"], name=op.f("fk_review_items_turn_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_review_items_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_review_items")),
    )
    op.create_index(op.f("ix_review_items_turn_id"), "review_items", ["turn_id"])
    op.create_index(op.f("ix_review_items_task_id"), "review_items", ["task_id"])
