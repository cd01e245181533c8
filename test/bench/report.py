"""The benchmark's tables and chart."""
import html
import re


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


class Report:
    def __init__(self, setting):
        self.setting = setting
        self.targets = []
        self.limits = []
        self.sections = []
        self.panels = []

    def target(self, work, value, unit, at_least=None, at_most=None):
        met = round(value, 2) >= at_least if at_least else round(value, 2) <= at_most
        wanted = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
        self.targets.append([work, f"{value:.2f}{unit}", wanted + unit, "yes" if met else "**no**"])

    def limit(self, work, value):
        """A ratio that shows how far a target can be reached."""
        self.limits.append([work, f"{value:.2f}x"])

    def figures(self, title, results):
        names = next(iter(results.values()))

        def cell(samples):
            return format(samples, ",.0f" if samples.median >= 100 else ".2f")

        rows = [[name, *(cell(column[name]) for column in results.values())] for name in names]
        self.sections.append(f"### {title}\n\n" + table(["", *results], rows))

    def panel(self, title, samples, ours):
        self.panels.append((title, [(name, s.median, name in ours) for name, s in samples.items()]))

    def markdown(self):
        targets = table(["Work", "Result", "Target", "Met"], self.targets)
        limits = ["### What limits them\n\n" + table(["Work", "Result"], self.limits)]
        return "\n".join(
            [self.setting + "\n", targets, *limits[: len(self.limits)], *self.sections]
        )

    def svg(self):
        parts, y = [], 8
        for title, bars in self.panels:
            y += 24
            parts.append(f'<text x="12" y="{y}" font-weight="bold">{html.escape(title)}</text>')
            longest = max(value for _, value, _ in bars)
            for name, value, ours in sorted(bars, key=lambda bar: bar[1]):
                y += 22
                width = 400 * value / longest
                parts += [
                    f'<text x="250" y="{y}" text-anchor="end">{html.escape(name)}</text>',
                    f'<rect x="258" y="{y - 12}" width="{width:.1f}" height="15"'
                    f' fill="{"#1f6fb2" if ours else "#aaa"}"/>',
                    f'<text x="{264 + width:.1f}" y="{y}">{value:,.0f}</text>',
                ]
            y += 10
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="730" height="{y + 8}"'
            ' font-family="sans-serif" font-size="13">\n'
            '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
        )

    def write(self, docs):
        page = docs / "performance.md"
        start, end = "<!-- make bench -->\n", "<!-- end -->"
        filled = start + self.markdown() + end
        page.write_text(re.sub(f"{start}.*{end}", lambda _: filled, page.read_text(), flags=re.S))
        (docs / "performance.svg").write_text(self.svg())
