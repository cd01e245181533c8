"""Puts one part's report into docs/performance.md and its chart, and leaves the others' alone."""
import re
from pathlib import Path

from report import Report

DOCS = Path(__file__).resolve().parents[2] / "docs"
HEADLINE = re.compile(r"^\|.*\]\(#(\w+)\) \|\n", re.M)


def fill(text: str, part: str, content: str) -> str:
    block = re.compile(f"(<!-- {part} -->\n).*?(<!-- end -->)", re.S)
    return block.sub(lambda found: found[1] + content + found[2], text)


def with_headlines(page: str, report: Report) -> str:
    """They are in the order of their parts."""
    old = list(HEADLINE.finditer(page))
    rows = [(row[1], row[0]) for row in old if row[1] != report.part]
    rows += [(report.part, row) for row in report.headline_rows()]
    rows.sort(key=lambda row: page.index(f"<!-- {row[0]} -->"))
    start, end = old[0].start(), old[-1].end()
    return page[:start] + "".join(text for _, text in rows) + page[end:]


def publish(report: Report) -> None:
    page_file, chart_file = DOCS / "performance.md", DOCS / "performance.svg"
    page, part = page_file.read_text(), report.part
    if f"<!-- {part} -->" not in page:
        page += f"\n### `{part}`\n\n<!-- {part} -->\n<!-- end -->\n"
    page_file.write_text(with_headlines(fill(page, part, report.markdown()), report))
    chart_file.write_text(fill(chart_file.read_text(), part, report.drawing))
