"""Queues, workers, checkpoints, revoked keys, and answers kept for retries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("queue", sa.Text(), nullable=False, server_default="cpu"))
    op.add_column("api_keys", sa.Column("revoked_at", sa.DateTime()))
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("queues", sa.JSON(), nullable=False),
        sa.Column("alive_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )
    op.create_table(
        "checkpoint_chunks",
        sa.Column("job_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_key"], ["jobs.key"], name=op.f("fk_checkpoint_chunks_job_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_key", "name", "number", name=op.f("pk_checkpoint_chunks")),
    )
    op.create_table(
        "receipts",
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace_key"], ["workspaces.key"], name=op.f("fk_receipts_workspace_key"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["corpus_key"], ["corpora.key"], name=op.f("fk_receipts_corpus_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("workspace_key", "name", name=op.f("pk_receipts")),
    )
    for column in "corpus_key", "created_at":
        op.create_index(op.f(f"ix_receipts_{column}"), "receipts", [column])
