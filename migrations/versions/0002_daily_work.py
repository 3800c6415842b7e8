"""Corpora that change, edited models, and comparisons."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "comparisons",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus_key"], ["corpora.key"], name=op.f("fk_comparisons_corpus_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_comparisons")),
        sa.UniqueConstraint("id", name=op.f("uq_comparisons_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_comparisons_corpus_key"), "comparisons", ["corpus_key"])
    op.add_column("jobs", sa.Column("comparison_key", sa.Integer()))
    op.create_index(op.f("ix_jobs_comparison_key"), "jobs", ["comparison_key"])
    op.add_column("jobs", sa.Column("request", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("models", sa.Column("edit", sa.JSON()))
    for table, name in (
        ("corpora", "version"),
        ("corpora", "next_cluster_id"),
        ("fits", "version"),
        ("fits", "corpus_version"),
        ("fits", "trained_until"),
    ):
        op.add_column(table, sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    # Until now a corpus never changed, so each fit was trained on all of it.
    op.execute("UPDATE fits SET trained_until = (SELECT next_position FROM corpora WHERE corpora.key = corpus_key)")
    op.execute("UPDATE corpora SET next_cluster_id = COALESCE((SELECT k FROM models WHERE models.key = model_key), 0)")
