"""Puts one part's figures into docs/performance.md and its chart, if they have a place there."""
import re
from pathlib import Path

from report import Report

DOCS = Path(__file__).resolve().parents[2] / "docs"


def fill(file: Path, place: str, content: str) -> None:
    block = re.compile(f"(<!-- {place} -->\n).*?(<!-- end -->)", re.S)
    file.write_text(block.sub(lambda found: found[1] + content + found[2], file.read_text()))


def publish(report: Report, setting: str) -> None:
    fill(DOCS / "performance.md", report.part, "\n".join(report.for_users))
    fill(DOCS / "performance.md", "setting", f"Measured with {setting}\n")
    fill(DOCS / "performance.svg", report.part, report.drawing)
