"""What it takes to make the report again."""

from surescore.results import Report


def facts(report: Report) -> dict[str, str]:
    settings = report.settings
    columns = report.data.get("columns") or {}
    facts = {
        "Command": settings.get("command"),
        # From Python there is no command, and the names of the columns are the next best thing.
        "Function": None if settings.get("command") else f"surescore.{settings.get('verb')}",
        "Columns": None if settings.get("command") else _assignments(columns),
        "Method": settings.get("method"),
        "Seed": settings.get("random_state"),
        "Version": settings.get("version") and f"surescore {settings['version']}",
    }
    return {name: str(fact) for name, fact in facts.items() if fact not in (None, "")}


def _assignments(columns: dict[str, object]) -> str:
    return ", ".join(f"{role}={name!r}" for role, name in columns.items() if name is not None)
