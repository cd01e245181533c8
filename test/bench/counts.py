"""Instructions for each insert, which Callgrind counts whatever the machine's load."""
import os
import re
import time
from pathlib import Path

from inserts import ONE_ROW, SERIAL, SNOWFLAKE, ULID, insert, key_types
from measure import Samples, connect
from psycopg import Connection
from report import Report

SINGLE, BULK, FIRST = "a single-row insert", "a row in bulk", "a connection's first insert"
SINGLE_ROWS, BULK_ROWS = 1000, 10_000


def backend_total(host: str, statement: str, times: int) -> int:
    """Callgrind reports a backend's count when it ends."""
    with connect(host=host) as backend:
        log = Path(host).parent / f"callgrind.{backend.info.backend_pid}"
        if times > 1:
            backend.pgconn.prepare(b"", statement.encode())
        for _ in range(times):
            if times > 1:
                result = backend.pgconn.exec_prepared(b"", [])
                assert result.command_tuples, result.error_message
            else:
                backend.execute(statement)
    while not (found := re.search(r"Collected : (\d+)", log.read_text())):
        time.sleep(0.05)
    return int(found[1])


def count(session: Connection, key: str) -> dict[str, float]:
    """Each figure is the difference between two backends, of which one does more."""

    def total(statement: str, times: int) -> int:
        # With a row in it, so that no count includes making the table's first pages.
        session.execute("TRUNCATE t")
        backend_total(session.info.host, ONE_ROW, 1)
        return backend_total(session.info.host, statement, times)

    session.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {key} PRIMARY KEY, n integer)")
    return {
        SINGLE: (total(ONE_ROW, 500 + SINGLE_ROWS) - total(ONE_ROW, 500)) / SINGLE_ROWS,
        BULK: (total(insert(2 * BULK_ROWS), 1) - total(insert(BULK_ROWS), 1)) / BULK_ROWS,
        # The least of three, as one may have to move the horizon.
        FIRST: min(total(ONE_ROW, 1) for _ in range(3)) - total(ONE_ROW, 0),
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
