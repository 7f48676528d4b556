"""Datasets, teams and matches."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False, server_default="0"),
        sa.Column("last_match_number", sa.BigInteger, nullable=False, server_default="0"),
        sa.UniqueConstraint("name", name="datasets_name_key"),
    )
    op.create_table(
        "teams",
        sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
        _reference("dataset_id", "datasets.id"),
        sa.Column("name", sa.Text, nullable=False),
        sa.UniqueConstraint("dataset_id", "name", name="teams_dataset_id_name_key"),
    )
    op.create_table(
        "team_names",
        _reference("dataset_id", "datasets.id"),
        sa.Column("key", sa.Text),
        sa.Column("name", sa.Text, nullable=False),
        _reference("team_id", "teams.id"),
        sa.Column("permanent", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "key"),
    )
    op.create_index("team_names_team_id_idx", "team_names", ["team_id"])
    op.create_table(
        "matches",
        sa.Column("dataset_id", sa.Integer, primary_key=True),
        sa.Column("date", sa.Date, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("result_revision", sa.BigInteger, nullable=False),
        sa.Column("home", sa.Integer, nullable=False),
        sa.Column("away", sa.Integer, nullable=False),
        sa.Column("shootout_winner", sa.Integer),
        sa.Column("home_score", sa.SmallInteger),
        sa.Column("away_score", sa.SmallInteger),
        sa.Column("neutral", sa.Boolean, nullable=False),
        sa.Column("extra_time", sa.Boolean, nullable=False),
        sa.Column("awarded", sa.Boolean, nullable=False),
        sa.Column("id", sa.Text),
        sa.Column("competition", sa.Text),
        sa.Column("home_shots", sa.SmallInteger),
        sa.Column("away_shots", sa.SmallInteger),
        sa.Column("home_shots_on_target", sa.SmallInteger),
        sa.Column("away_shots_on_target", sa.SmallInteger),
        sa.Column("home_xg", sa.Double),
        sa.Column("away_xg", sa.Double),
        sa.Column("odds_home", sa.Double),
        sa.Column("odds_draw", sa.Double),
        sa.Column("odds_away", sa.Double),
        sa.Column("odds_over_2_5", sa.Double),
        sa.Column("odds_under_2_5", sa.Double),
        sa.CheckConstraint("home <> away", name=op.f("matches_two_teams_check")),
        sa.CheckConstraint(
            "(home_score IS NULL) = (away_score IS NULL)", name=op.f("matches_whole_score_check")
        ),
    )
    op.create_index(
        "matches_dataset_id_id_idx",
        "matches",
        ["dataset_id", "id"],
        unique=True,
        postgresql_where=sa.text("id IS NOT NULL"),
    )


def _reference(name: str, target: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(target, ondelete="CASCADE"), nullable=False)
