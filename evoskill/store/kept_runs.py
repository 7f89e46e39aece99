"""The runs that skills rest on, whose recordings an edit or a merge is validated against."""

from sqlmodel import col, or_, select

from evoskill.model.evidence import Evidence
from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import SkillRow, VersionRow

RUNS_PER_VERSION = 4


def kept_runs(database: Database) -> set[str]:
    """The source and the first replayed runs of each version that waits or is current.

    A rejected one counts, since it is there to be mended, unless a person has rejected it.
    """
    is_current = (
        (col(VersionRow.version) == SkillRow.version)
        & (col(SkillRow.state) != "retired")
        & (col(SkillRow.code) == "")
    )
    query = select(VersionRow.source_run, VersionRow.evidence).join(SkillRow)
    query = query.where(or_(is_current, col(VersionRow.version) == SkillRow.waiting))
    kept: set[str] = set()
    with database.session() as session:
        for source, evidence in session.exec(query):
            trials = Evidence.model_validate_json(evidence).trials if evidence else []
            runs = dict.fromkeys(filter(None, (source, *(trial.run for trial in trials))))
            kept.update([*runs][:RUNS_PER_VERSION])
    return kept
