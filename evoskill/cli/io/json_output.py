"""What `--json` prints. Scripts depend on every key: add one, and describe it in docs/cli.md.

Steps count from 1, times are in UTC, and a value that is absent is null.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoskill.cli.io.run_text import screenshot_of
from evoskill.curation.run_requests import patterns
from evoskill.curation.run_words import skill_name
from evoskill.curation.skill_requests import named
from evoskill.learning.report import LearnReport, SkillOutcome
from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Correction, Diagnosis, Run, Shadow, Step
from evoskill.model.write import Write

if TYPE_CHECKING:
    from evoskill.store.approvals import Queued
    from evoskill.store.store import Store

Json = dict[str, Any]


def _number(index: int | None) -> int | None:
    return None if index is None else index + 1


def run_summary(run: Run) -> Json:
    return {
        "id": run.id,
        "task": run.task.text,
        "url": run.task.url,
        "status": run.status,
        "code": run.code or None,
        "reason": run.reason,
        "judge": run.judge or None,
        "started": run.started.isoformat(),
        "seconds": run.seconds,
        "agent_calls": run.agent_calls,
        "cost": run.usage.cost,
        "skills": run.skills,
    }


def run_detail(store: "Store", run: Run, diagnosis: Diagnosis | None) -> Json:
    proposal = {"success": run.proposed_verdict, "reason": run.proposed_reason}
    return run_summary(run) | {
        "params": run.task.params,
        "outputs": run.outputs,
        "safe_to_retry": is_safe_to_retry(run),
        "request_id": run.request_id or None,
        "closest": run.closest or None,
        "steps": [_step(step, screenshot_of(store, run, step.index)) for step in run.steps],
        "final_screenshot": screenshot_of(store, run, None),
        "diagnosis": _diagnosis(diagnosis) if diagnosis else None,
        "correction": _correction(run.correction) if run.correction else None,
        "proposal": None if run.proposed_verdict is None else proposal,
        "shadow": _shadow(store, run.shadow) if run.shadow else None,
    }


def _correction(correction: Correction) -> Json:
    return {"step": correction.step + 1, "instead": correction.instead}


def _shadow(store: "Store", shadow: Shadow) -> Json:
    return {
        "skill": skill_name(store, shadow.skill),
        "outcome": shadow.outcome,
        "detail": shadow.detail,
    }


def _step(step: Step, screenshot: Path | None) -> Json:
    return {
        "number": step.index + 1,
        "source": step.source,
        "action": str(step),
        "effect": str(step.effect),
        "error": step.error or None,
        "writes": [_write(write) for write in step.sent],
        "lookups": [_write(w) | {"sign": w.sign or None} for w in step.writes if w.background],
        "screenshot": screenshot,
    }


def _write(write: Write) -> Json:
    return {
        "method": write.method,
        "url": write.url,
        "operation": write.operation or None,
        "patterns": patterns(write),
        "fields": write.data,
        "status": write.reply.status if write.reply else None,
        "outcome": write.outcome,
    }


def _diagnosis(diagnosis: Diagnosis) -> Json:
    return {
        "step": _number(diagnosis.step),
        "cause": diagnosis.cause,
        "high_confidence": diagnosis.high_confidence,
        "signals": [
            {
                "kind": signal.kind,
                "step": _number(signal.step),
                "detail": signal.detail,
                "region": signal.region._asdict() if signal.region else None,
            }
            for signal in diagnosis.signals
        ],
    }


def skill_summary(stored: StoredSkill) -> Json:
    skill, evidence = stored.skill, stored.evidence
    return {
        "id": stored.id,
        "name": stored.name,
        "kind": skill.kind,
        "state": stored.state,
        "reason": stored.reason or None,
        "risk": skill.risk.value,
        "origin": skill.origin,
        "description": skill.describe(),
        "confidence": stored.confidence,
        "successes": stored.successes,
        "failures": stored.failures,
        "evidence": {"basis": evidence.basis, "weak": evidence.weak} if evidence else None,
        "version": stored.version,
    }


def alias(alias: Alias) -> Json:
    return {"wording": template.show(alias.wording), "source": alias.source, "run": alias.run}


def skill_detail(stored: StoredSkill, versions: list[StoredSkill], names: dict[str, str]) -> Json:
    skill, evidence = stored.skill, stored.evidence
    trials = [*evidence.trials, *evidence.varied] if evidence else []
    return skill_summary(stored) | {
        "parameters": [
            {"name": p.name, "secret": p.secret, "pinned": p.pinned} for p in skill.parameters
        ],
        "steps": [step.describe() for step in skill.steps],
        "writes": [
            {
                "step": number,
                "method": write.method,
                "path": template.show(write.path),
                "fields": {name: template.show(value) for name, value in write.fields.items()},
                "operation": template.show(write.operation or "") or None,
                "encodings": [{"field": k, "encoding": v} for k, v in write.encodings.items()],
                "untraced": [template.show(entry) for entry in write.untraced],
                "partial": write.partial,
            }
            for number, step in enumerate(skill.steps, 1)
            for write in step.writes
        ],
        "lookups": list(named(skill.background, names)),
        "incidental": list(named(skill.incidental, names)),
        "trials": [
            {
                "task": trial.task,
                "variation": trial.variation or None,
                "passed_without": trial.passed_without,
                "passed_with": trial.passed_with,
                "fired": trial.fired,
            }
            for trial in trials
        ],
        "source_run": skill.source_run or None,
        "versions": [
            {
                "version": version.version,
                "state": version.state,
                "reason": version.reason or None,
                "validated": version.validated.isoformat(),
            }
            for version in versions
        ],
    }


def request(queued: "Queued") -> Json:
    asked = queued.request
    return {
        "id": asked.id,
        "kind": asked.kind,
        "state": queued.state,
        "summary": asked.summary,
        "risk": asked.risk.value,
        "task": asked.task,
        "origin": asked.origin,
        "record": asked.record or None,
        "values": asked.values,
        "skill": asked.skill or None,
        "asked": queued.at.isoformat(),
    }


def _outcome(skill: SkillOutcome) -> Json:
    return {
        "id": skill.id,
        "name": skill.name,
        "kind": skill.kind,
        "state": skill.state,
        "description": skill.description,
        "reason": skill.reason or None,
    }


def learned(report: LearnReport) -> Json:
    return {
        "skills": [_outcome(skill) for skill in report.skills],
        "partial": [_outcome(skill) for skill in report.partial],
        "drafts": [_outcome(skill) for skill in report.drafts],
        "waiting": [
            {"id": w.id, "name": w.name, "version": w.version, "why": w.why, "remedy": w.remedy}
            for w in report.waiting
        ],
        "notes": [
            {"run": note.run_id, "task": note.task, "why": note.why, "remedy": note.remedy or None}
            for note in report.notes
        ],
        "replays": report.replays,
        "cost": report.cost,
        "seconds": round(report.seconds, 3),
    }
