"""Instructions for each insert, which Callgrind counts whatever the machine's load."""
import os
import re
from pathlib import Path

from inserts import ONE_ROW, SERIAL, SNOWFLAKE, ULID, insert, key_types
from measure import Samples, connect
from psycopg import Connection
from report import Report

SINGLE, BULK, FIRST = "a single-row insert", "a row in bulk", "a connection's first insert"
SINGLE_ROWS, BULK_ROWS = 1000, 10_000


class Counter:
    """Callgrind writes a backend's count to a new file at each UNLISTEN, which warms no cache."""

    def __init__(self, backend: Connection) -> None:
        self.backend, self.files = backend, 0

    def since_last(self) -> int:
        self.backend.execute("UNLISTEN mark", prepare=False)
        self.files += 1
        info = self.backend.info
        profile = Path(info.host).parent / f"profile.{info.backend_pid}.{self.files}"
        return int(re.search(r"^totals: (\d+)", profile.read_text(), re.M)[1])

    def run(self, statement: str, times: int = 1, prepare: bool = False) -> float:
        self.since_last()
        for _ in range(times):
            self.backend.execute(statement, prepare=prepare)
        with_mark = self.since_last()
        return (with_mark - self.since_last()) / times


def count(session: Connection, key: str) -> dict[str, float]:
    session.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {key} PRIMARY KEY, n integer)")
    # So that no count includes making the table's first pages, or the server's shared memory.
    with connect(host=session.info.host) as earlier:
        earlier.execute(ONE_ROW)
    with connect(host=session.info.host) as backend:
        counter = Counter(backend)
        first = counter.run(ONE_ROW)
        backend.prepare_threshold = 0
        backend.execute(ONE_ROW, prepare=True)
        return {
            SINGLE: counter.run(ONE_ROW, SINGLE_ROWS, prepare=True),
            BULK: counter.run(insert(BULK_ROWS)) / BULK_ROWS,
            FIRST: first,
        }


def over_older_library(session: Connection, report: Report, counts: dict) -> None:
    """0.2.0 keeps no ledger for polling. No backend here loads both libraries."""
    for call, kind in (SNOWFLAKE, "bigint"), (ULID, "uuid"):
        session.execute(
            f"CREATE FUNCTION older_{call} RETURNS {kind} STRICT LANGUAGE c"
            f" AS 'snowid-0.2.0', 'snowid_{call.rstrip('()')}'"
        )
        older = count(session, f"{kind} DEFAULT older_{call}")
        for work in SINGLE, BULK:
            added = 100 * (counts[call][work] / older[work] - 1)
            work = f"What polling's bookkeeping adds to {work}, `{call}`"
            report.target(work, added, "%", at_most=1)


def instructions(session: Connection, report: Report) -> None:
    counts = {name: count(session, key) for name, key in key_types(session).items()}
    results = {
        work: {name: Samples([counts[name][work]]) for name in counts}
        for work in (SINGLE, BULK, FIRST)
    }
    report.figures("Instructions for", results)
    report.plot("Instructions of the server (fewer is better)", results, [SNOWFLAKE, ULID])
    for ours in SNOWFLAKE, ULID:
        single, first = (counts[ours][work] / counts[SERIAL][work] for work in (SINGLE, FIRST))
        work = f"`{ours}`: instructions over `{SERIAL}`"
        report.target(f"A single-row insert, {work}", single, "x", at_most=0.99, headline=True)
        report.target(f"A connection's first insert, {work}", first, "x", at_most=1.3)
    if os.environ.get("HAS_OLDER_LIBRARY"):
        over_older_library(session, report, counts)
