"""Fill a migrated Superset database."""

import json
import sqlite3
from contextlib import closing
from typing import Any

from harness import DATA, load_records
from superset.app import create_app


def write_sales(records: dict[str, Any]) -> str:
    """Write the table that the charts show, and return a read-only URI: no reset covers it."""
    path = DATA / "sales.sqlite3"
    rows = [
        (records["regions"][i % 5], records["goods"][i % 12], 20 + i * 7 % 90) for i in range(300)
    ]
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE sales (region TEXT, product TEXT, amount REAL)")
        connection.executemany("INSERT INTO sales VALUES (?, ?, ?)", rows)
    return f"sqlite:///file:{path}?mode=ro&uri=true"


def seed() -> None:
    # Models can be imported only inside the application's context.
    from superset import db, security_manager
    from superset.connectors.sqla.models import SqlaTable
    from superset.models.annotations import AnnotationLayer
    from superset.models.core import Database
    from superset.models.dashboard import Dashboard
    from superset.models.slice import Slice

    def save(record: Any) -> Any:
        db.session.add(record)
        db.session.commit()  # one at a time, as the lists are ordered by time of change
        return record

    records = load_records()
    role = security_manager.find_role("Admin")
    admin = security_manager.add_user(
        first_name="Ada", last_name="Park", role=role, **records["admin"]
    )
    source = save(Database(database_name="Sales", sqlalchemy_uri=write_sales(records)))
    sales = save(SqlaTable(table_name="sales", database=source, owners=[admin]))
    sales.fetch_metadata()
    for i, name in enumerate(records["charts"]):
        kind = "pie" if i % 2 else "table"
        params = {"viz_type": kind, "datasource": sales.uid, "groupby": ["region"]}
        params |= {"metric": "count"} if kind == "pie" else {"metrics": ["count"]}
        save(
            Slice(
                slice_name=name,
                viz_type=kind,
                datasource_type="table",
                datasource_id=sales.id,
                params=json.dumps(params),
                owners=[admin],
            )
        )
    for board in records["dashboards"]:
        save(
            Dashboard(dashboard_title=board["title"], published=board["published"], owners=[admin])
        )
    for name in records["layers"]:
        save(AnnotationLayer(name=name, descr="Marks dates on charts"))


if __name__ == "__main__":
    with create_app().app_context():
        seed()
