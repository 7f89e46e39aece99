"""The DAGs: three pipelines for each of forty sources. No scheduler runs them."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Param

TEAMS = ("billing", "crm", "finance", "hr", "logistics", "marketing", "sales", "support")
SOURCES = ("accounts", "contacts", "events", "invoices", "orders")

for team in TEAMS:
    for source in SOURCES:
        for step in ("export", "load", "report"):
            with DAG(
                f"{team}_{source}_{step}",
                schedule="@daily",
                start_date=datetime(2024, 1, 1),
                tags=[team],
                params={"region": Param("all", type="string", title="Region")},
                is_paused_upon_creation=False,
            ) as dag:
                EmptyOperator(task_id="extract") >> EmptyOperator(task_id=step)
            globals()[dag.dag_id] = dag
