"""What all pages do with the rows of a results file."""

import re
from typing import Any

from .report import Chart, Row

Page = tuple[list[str], Chart]  # A title, a first paragraph, and what follows the chart.


def where(rows: list[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if all(row.get(key) == wanted[key] for key in wanted)]


def distinct(rows: list[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows if row.get(key)))


def brief(row: Row) -> str:
    return re.sub(r" \d\S*$", "", row["engine"])  # Without its version.
