"""Takes rivals in turn, so that a slow spell of the machine falls on all of them."""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psycopg


class Samples(list):
    @property
    def median(self):
        return statistics.median(self)

    def __format__(self, spec):
        if min(self) == max(self):
            return format(self.median, spec)
        return f"{self.median:{spec}} ({min(self):{spec}} to {max(self):{spec}})"


class Ratio(float):
    """The median of each round's ratio, with the quartiles for its spread."""

    def __new__(cls, ratios: list[float]) -> "Ratio":
        self = super().__new__(cls, statistics.median(ratios))
        if len(ratios) > 1:
            self.quartiles = statistics.quantiles(ratios, method="inclusive")[::2]
        return self


def connect(**where):
    return psycopg.connect(**where, autocommit=True, prepare_threshold=None)


def add_portable_database(session: psycopg.Connection) -> None:
    session.execute("CREATE DATABASE portable")
    script = subprocess.check_output(Path(__file__).resolve().parents[2] / "scripts/portable")
    psql = ["psql", "-Xqv", "ON_ERROR_STOP=1", "-h", session.info.host, "portable"]
    subprocess.run(psql, input=script, check=True)


def milliseconds(session, statement):
    start = time.perf_counter()
    session.execute(statement)
    return (time.perf_counter() - start) * 1000


def logged_latencies_us(folder):
    logs = Path(folder).glob("pgbench_log.*")
    return [int(line.split()[2]) for log in logs for line in log.read_text().splitlines()]


def in_turn(title, rounds, rivals, trial):
    """Calls trial(rival), which gives {figure: value}. Returns {figure: {name: Samples}}."""
    results = {}
    rounds = int(os.environ.get("ROUNDS") or rounds)
    names = list(rivals)
    for number in range(rounds):
        end = "\n" if number + 1 == rounds else ""
        print(f"\r{title}: round {number + 1} of {rounds}", end=end, file=sys.stderr, flush=True)
        first = number % len(names)
        for name in names[first:] + names[:first]:
            for figure, value in trial(rivals[name]).items():
                results.setdefault(figure, {n: Samples() for n in names})[name].append(value)
    return results


def time_in_turn(title, rounds, session, statements):
    for statement in statements.values():
        session.execute(statement)  # to warm the caches
    return in_turn(title, rounds, statements, lambda sql: {"ms": milliseconds(session, sql)})["ms"]


def ratio(samples, above, below):
    return Ratio([a / b for a, b in zip(samples[above], samples[below])])
