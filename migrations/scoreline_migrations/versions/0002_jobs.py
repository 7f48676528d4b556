"""Jobs, their artifacts, and workers."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSON, JSONB

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    timestamp = sa.DateTime(timezone=True)
    op.execute("CREATE SEQUENCE job_order")
    op.create_table(
        "jobs",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column(
            "dataset_id",
            sa.Integer,
            sa.ForeignKey("datasets.id", ondelete="CASCADE"),
            nullable=False,
        ),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("spec", JSON, nullable=False),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("is_refit", sa.Boolean, nullable=False),
        sa.Column("publish_order", sa.BigInteger),
        sa.Column("status", sa.Text, nullable=False, server_default="queued"),
        sa.Column("stage", sa.Text),
        sa.Column("progress", sa.Double, nullable=False, server_default="0"),
        sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
        sa.Column("worker_id", sa.Uuid),
        sa.Column("due_at", timestamp),
        sa.Column("error", sa.Text),
        sa.Column("result", JSON),
        sa.Column("timing", JSONB),
        sa.Column("created_at", timestamp, nullable=False, server_default=sa.func.now()),
        sa.Column("started_at", timestamp),
        sa.Column("finished_at", timestamp),
        sa.CheckConstraint(
            "status IN ('queued', 'running', 'succeeded', 'failed', 'cancelled')",
            name="jobs_status_check",
        ),
        sa.UniqueConstraint("dataset_id", "kind", "idempotency_key"),
    )
    op.create_index("jobs_dataset_id_kind_number_idx", "jobs", ["dataset_id", "kind", "number"])
    op.create_index("jobs_dataset_id_publish_order_idx", "jobs", ["dataset_id", "publish_order"])
    op.create_index("jobs_due_at_idx", "jobs", ["due_at"], postgresql_where="due_at IS NOT NULL")
    op.create_table(
        "artifacts",
        sa.Column(
            "job_id", sa.Uuid, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    # Draws do not compress, and trying to costs more than storing them.
    op.execute("ALTER TABLE artifacts ALTER content SET STORAGE EXTERNAL")
    op.create_table(
        "workers",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("alive_until", timestamp, nullable=False),
    )
