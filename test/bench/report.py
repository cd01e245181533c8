"""What one part of the benchmark has found, as tables and bars."""
import html
from typing import Container, Iterable

from measure import Samples

Results = dict[str, dict[str, Samples]]


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |\n"


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(map(table_row, [headings, ["---"] * len(headings), *rows]))


def with_spread(value: float, unit: str) -> str:
    low, high = getattr(value, "quartiles", (value, value))
    spread = f" ({low:.2f} to {high:.2f})" if f"{low:.2f}" != f"{high:.2f}" else ""
    return f"{value:.2f}{unit}{spread}"


def number_format(samples: Samples) -> str:
    return ",.0f" if samples.median >= 100 or samples.median % 1 == 0 else ".2f"


class Report:
    def __init__(self, part: str) -> None:
        self.part = part
        self.findings: list[list[str]] = []
        self.tables: list[str] = []
        self.for_users: list[str] = []
        self.drawing = ""

    def target(
        self,
        work: str,
        value: float,
        unit: str,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        met = round(value, 2) >= at_least if at_least else round(value, 2) <= at_most
        wanted = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
        self.findings.append(
            [work, with_spread(value, unit), wanted + unit, "yes" if met else "NO"]
        )

    def limit(self, work: str, value: float) -> None:
        """A ratio with no target, such as one that shows how far a target can be reached."""
        self.findings.append([work, with_spread(value, "x"), "", ""])

    def figures(self, title: str, results: Results, for_users: bool = True) -> None:
        names = next(iter(results.values()))
        rows = [
            [name, *(format(each[name], number_format(each[name])) for each in results.values())]
            for name in names
        ]
        self.tables.append(table([title, *results], rows))
        if for_users:
            self.for_users.append(self.tables[-1])

    def plot(self, title: str, results: Results, ours: Container[str]) -> None:
        """A row of the chart, which has room for three figures of five rivals."""
        shapes = [f'<text x="12" font-weight="bold" font-size="15">{html.escape(title)}</text>']
        for column, (figure, rivals) in enumerate(results.items()):
            x = 200 + 230 * column
            longest = max(samples.median for samples in rivals.values()) or 1
            shapes.append(f'<text x="{x}" y="22" font-style="italic">{html.escape(figure)}</text>')
            for line, (name, samples) in enumerate(rivals.items()):
                y, width = 42 + 20 * line, 150 * samples.median / longest
                label = html.escape(name.replace("`", ""))
                if column == 0:
                    shapes.append(f'<text x="{x - 8}" y="{y}" text-anchor="end">{label}</text>')
                shapes.append(
                    f'<rect x="{x}" y="{y - 12}" width="{width:.1f}" height="15"'
                    f' fill="{"#1f6fb2" if name in ours else "#aaa"}"/>'
                    f'<text x="{x + 5 + width:.1f}" y="{y}">'
                    f"{samples.median:{number_format(samples)}}</text>"
                )
        self.drawing = "".join(shape + "\n" for shape in shapes)

    def markdown(self) -> str:
        findings = [table(["Work", "Result", "Target", "Met"], self.findings)]
        return "\n".join([*self.tables, *findings[: len(self.findings)]])
