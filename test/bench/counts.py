"""Instructions for each insert, which Callgrind counts whatever the machine's load."""
import re
import time
from pathlib import Path
from typing import Callable

from inserts import ONE_ROW, SERIAL, SNOWFLAKE, ULID, insert, key_types
from measure import Samples, connect
from psycopg import Connection
from report import Report

SINGLE, BULK, FIRST = "a single-row insert", "a row in bulk", "a connection's first insert"
COPY = "a row of `COPY`"
SINGLE_ROWS, FEW_ROWS, MANY_ROWS = 1000, 1000, 5000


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

    def run(self, work: Callable[[], object], times: int = 1) -> float:
        self.since_last()
        for _ in range(times):
            work()
        with_mark = self.since_last()
        return (with_mark - self.since_last()) / times

    def per_row(self, work: Callable[[int], object]) -> float:
        """Without what a statement pays once, such as the buffer of COPY."""
        work(1)
        more = self.run(lambda: work(MANY_ROWS)) - self.run(lambda: work(FEW_ROWS))
        return more / (MANY_ROWS - FEW_ROWS)


def copy_rows(backend: Connection, rows: int) -> None:
    with backend.cursor().copy("COPY t (n) FROM STDIN") as stream:
        stream.write(b"1000\n" * rows)


def count(session: Connection, key: str) -> dict[str, float]:
    session.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {key} PRIMARY KEY, n integer)")
    # So that no count includes making the table's first pages, or the server's shared memory.
    with connect(host=session.info.host) as earlier:
        earlier.execute(ONE_ROW)
    with connect(host=session.info.host) as backend:
        counter = Counter(backend)
        counts = {FIRST: counter.run(lambda: backend.execute(ONE_ROW))}
        backend.execute(insert(FEW_ROWS))  # a backend's first move of the horizon costs more
        backend.prepare_threshold = 0
        backend.execute(ONE_ROW)
        counts[SINGLE] = counter.run(lambda: backend.execute(ONE_ROW), SINGLE_ROWS)
        counts[BULK] = counter.per_row(lambda rows: backend.execute(insert(rows)))
        counts[COPY] = counter.per_row(lambda rows: copy_rows(backend, rows))
        return counts


def require_steady_clock(host: str) -> None:
    now = "SELECT extract(epoch FROM ulid_timestamp(ulid_generate()))"
    with connect(host=host) as backend:
        before = backend.execute(now).fetchone()[0]
        time.sleep(0.2)
        assert backend.execute(now).fetchone()[0] - before < 0.1, "steady_clock.so is not in use"


def instructions(session: Connection, report: Report) -> None:
    require_steady_clock(session.info.host)
    counts = {name: count(session, key) for name, key in key_types(session).items()}
    results = {
        work: {name: Samples([counts[name][work]]) for name in counts}
        for work in (SINGLE, BULK, FIRST, COPY)
    }
    report.figures("Instructions for", results)
    del results[COPY]
    report.plot("Instructions of the server (fewer is better)", results, [SNOWFLAKE, ULID])
    for ours in SNOWFLAKE, ULID:
        single, first = (counts[ours][work] / counts[SERIAL][work] for work in (SINGLE, FIRST))
        work = f"`{ours}`: instructions over `{SERIAL}`"
        report.target(f"A single-row insert, {work}", single, "x", at_most=0.99)
        report.limit(f"A connection's first insert, {work}", first)
    work = f"A Snowflake in {COPY}: instructions over `{SERIAL}`"
    report.target(work, counts[SNOWFLAKE][COPY] / counts[SERIAL][COPY], "x", at_most=1)
