"""The first schema, with the default workspace."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "workspaces",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_workspaces")),
        sa.UniqueConstraint("id", name=op.f("uq_workspaces_id")),
        sa.UniqueConstraint("name", name=op.f("uq_workspaces_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "api_keys",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("can_write", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace_key"], ["workspaces.key"], name=op.f("fk_api_keys_workspace_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_api_keys")),
        sa.UniqueConstraint("id", name=op.f("uq_api_keys_id")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_api_keys_secret_hash")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "corpora",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("workspace_key", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("touched_at", sa.DateTime(), nullable=False),
        sa.Column("document_count", sa.Integer(), nullable=False),
        sa.Column("next_position", sa.Integer(), nullable=False),
        sa.Column("next_generated_id", sa.BigInteger(), nullable=False),
        sa.Column("layout", sa.JSON(), nullable=False),
        sa.Column("reading", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("model_key", sa.Integer(), nullable=True),
        sa.Column("last_turn", sa.Integer(), nullable=False),
        sa.Column("model_turn", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["workspace_key"], ["workspaces.key"], name=op.f("fk_corpora_workspace_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_corpora")),
        sa.UniqueConstraint("id", name=op.f("uq_corpora_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "documents",
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("time", sa.DateTime(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("metadata", sa.JSON(), nullable=False),
        sa.Column("embedding", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["corpus_key"], ["corpora.key"], name=op.f("fk_documents_corpus_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("corpus_key", "position", name=op.f("pk_documents")),
        sa.UniqueConstraint("corpus_key", "id", name=op.f("uq_documents_corpus_key_id")),
    )
    op.create_table(
        "fits",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.Column("job_key", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("algorithm", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("dimensions", sa.Integer(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("dimension_topics", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name=op.f("fk_fits_corpus_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_fits")),
        sa.UniqueConstraint("id", name=op.f("uq_fits_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_fits_corpus_key"), "fits", ["corpus_key"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("activate", sa.Boolean(), nullable=True),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("lease_ends", sa.Double(), nullable=True),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("fraction", sa.Double(), nullable=False),
        sa.Column("model_id", sa.Text(), nullable=True),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("error", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name=op.f("fk_jobs_corpus_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_jobs")),
        sa.UniqueConstraint("id", name=op.f("uq_jobs_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_corpus_key"), "jobs", ["corpus_key"], unique=False)
    op.create_index(op.f("ix_jobs_status"), "jobs", ["status"], unique=False)
    op.create_table(
        "assignments",
        sa.Column("fit_key", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("component", sa.SmallInteger(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("second", sa.SmallInteger(), nullable=True),
        sa.Column("second_confidence", sa.Double(), nullable=True),
        sa.Column("third", sa.SmallInteger(), nullable=True),
        sa.Column("third_confidence", sa.Double(), nullable=True),
        sa.Column("fits", sa.Boolean(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["fit_key"], ["fits.key"], name=op.f("fk_assignments_fit_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fit_key", "position", name=op.f("pk_assignments")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_assignments_fit_key_component_rank_position"),
        "assignments",
        ["fit_key", "component", "rank", "position"],
        unique=False,
    )
    op.create_table(
        "components",
        sa.Column("fit_key", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("words", sa.JSON(), nullable=False),
        sa.Column("examples", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["fit_key"], ["fits.key"], name=op.f("fk_components_fit_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fit_key", "number", name=op.f("pk_components")),
    )
    op.create_table(
        "embedding_chunks",
        sa.Column("fit_key", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fit_key"], ["fits.key"], name=op.f("fk_embedding_chunks_fit_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fit_key", "number", name=op.f("pk_embedding_chunks")),
    )
    op.create_table(
        "fit_chunks",
        sa.Column("fit_key", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["fit_key"], ["fits.key"], name=op.f("fk_fit_chunks_fit_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fit_key", "number", name=op.f("pk_fit_chunks")),
    )
    op.create_table(
        "models",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("corpus_key", sa.Integer(), nullable=False),
        sa.Column("fit_key", sa.Integer(), nullable=False),
        sa.Column("parent_key", sa.Integer(), nullable=True),
        sa.Column("k", sa.Integer(), nullable=False),
        sa.Column("metrics", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_key"], ["corpora.key"], name=op.f("fk_models_corpus_key"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["fit_key"], ["fits.key"], name=op.f("fk_models_fit_key"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["parent_key"], ["models.key"], name=op.f("fk_models_parent_key"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_models")),
        sa.UniqueConstraint("id", name=op.f("uq_models_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_models_corpus_key"), "models", ["corpus_key"], unique=False)
    op.create_index(op.f("ix_models_fit_key"), "models", ["fit_key"], unique=False)
    op.create_table(
        "model_clusters",
        sa.Column("model_key", sa.Integer(), nullable=False),
        sa.Column("component", sa.Integer(), nullable=False),
        sa.Column("cluster", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_renamed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_key"], ["models.key"], name=op.f("fk_model_clusters_model_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_key", "component", name=op.f("pk_model_clusters")),
    )
    op.create_table(
        "moved_documents",
        sa.Column("model_key", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("cluster", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_key"], ["models.key"], name=op.f("fk_moved_documents_model_key"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_key", "position", name=op.f("pk_moved_documents")),
    )
    op.execute("INSERT INTO workspaces (id, name, created_at) VALUES ('ws_default', 'default', CURRENT_TIMESTAMP)")
