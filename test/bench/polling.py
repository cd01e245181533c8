"""The settled ID: what a call costs, and its speed beside the other cures."""
import contextlib
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Iterator

from measure import connect, in_turn, milliseconds, ratio
from psycopg import Connection
from report import Report

Figures = dict[str, float]


@dataclass
class Cure:
    columns: str = "id bigserial PRIMARY KEY"
    setup: str = ""
    before: str = ""  # gives {bound}, where that must be known before the poll's snapshot
    condition: str = "true"
    position: str = "id"
    start: str = "-1"


PLAIN, OURS = "no cure", "`snowflake_settled()`"
CURES = {
    PLAIN: Cure(),
    OURS: Cure(
        columns="id bigint PRIMARY KEY DEFAULT snowflake_nextval()",
        condition="id <= snowflake_settled()",
    ),
    "`LOCK TABLE`": Cure(before="SELECT last_id_at_rest()", condition="id <= {bound}"),
    "a trigger and advisory locks": Cure(
        setup="""
CREATE OR REPLACE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(coalesce(pg_sequence_last_value('events_id_seq'), 0));
  RETURN NULL;
END $$;
CREATE TRIGGER announce BEFORE INSERT ON events EXECUTE FUNCTION announce()""",
        before="""
SELECT least(coalesce(pg_sequence_last_value('events_id_seq'), 0),
             (SELECT min(classid::bigint << 32 | objid::bigint)
                FROM pg_locks WHERE locktype = 'advisory'))""",
        condition="id <= {bound}",
    ),
    "`pg_snapshot_xmin`": Cure(
        columns="id bigserial, xid xid8 DEFAULT pg_current_xact_id(), PRIMARY KEY (xid, id)",
        condition="xid < pg_snapshot_xmin(pg_current_snapshot())",
        position="xid, id",
        start="'0', '0'",
    ),
}
WRITER = """\\set delay random(0, 2000)
BEGIN;
INSERT INTO events DEFAULT VALUES;
\\sleep :delay us
COMMIT;
"""
SECONDS, PAUSE_S = 2, 0.005


@contextlib.contextmanager
def pgbench(host: str, script: str, options: str) -> Iterator[subprocess.Popen]:
    with tempfile.NamedTemporaryFile("w", buffering=1) as file:
        file.write(script)
        command = ["pgbench", "-n", "-M", "prepared", "-h", host, "-f", file.name, *options.split()]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            yield process
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)


class Poller:
    def __init__(self, session: Connection, cure: Cure) -> None:
        self.session, self.cure, self.position = session, cure, cure.start
        self.delays_ms: list[float] = []

    def poll(self) -> bool:
        """Returns whether it got rows."""
        cure = self.cure
        bound = self.session.execute(cure.before).fetchone()[0] if cure.before else None
        rows = self.session.execute(
            "SELECT date_part('epoch', clock_timestamp() - pg_xact_commit_timestamp(xmin)),"
            f" {cure.position} FROM events WHERE ({cure.position}) > ({self.position})"
            f" AND {cure.condition.format(bound=bound)} ORDER BY {cure.position} LIMIT 1000"
        ).fetchall()
        self.delays_ms += [1000 * row[0] for row in rows]
        if rows:
            self.position = ", ".join(f"'{value}'" for value in rows[-1][1:])
        return bool(rows)


def delivery_trial(session: Connection, cure: Cure, with_bystander: bool) -> Figures:
    session.execute(f"DROP TABLE IF EXISTS events; CREATE TABLE events ({cure.columns});")
    session.execute(cure.setup)
    poller = Poller(session, cure)
    with connect(host=session.info.host) as bystander:
        if with_bystander:
            bystander.execute("BEGIN; INSERT INTO unrelated DEFAULT VALUES")
        # A thread each, or a client that prepares behind a lock stalls the one that holds it.
        with pgbench(session.info.host, WRITER, f"-c 8 -j 8 -T {SECONDS}") as writers:
            while writers.poll() is None:
                poller.poll()
                time.sleep(PAUSE_S)
        bystander.commit()
    while poller.poll():
        pass
    written = session.execute("SELECT count(*) FROM events").fetchone()[0]
    return {
        "writers' rows/s": written / SECONDS,
        "median delay, ms": statistics.median(poller.delays_ms),
        "99th percentile, ms": statistics.quantiles(poller.delays_ms, n=100)[-1],
        "rows missed": written - len(poller.delays_ms),
    }


def delivery(session: Connection, report: Report) -> None:
    session.execute("CREATE TABLE unrelated ()")
    session.execute(
        "CREATE FUNCTION last_id_at_rest() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN"
        " LOCK events IN SHARE MODE; RETURN (SELECT coalesce(max(id), 0) FROM events); END $$"
    )
    for held in False, True:
        title = "Polling behind 8 writers" + ", with an unrelated transaction open" * held
        results = in_turn(title, 3, CURES, lambda cure: delivery_trial(session, cure, held))
        report.figures(title, results)
        report.limit(
            f"{title}: the writers' rate with {OURS} over that with {PLAIN}",
            ratio(results["writers' rows/s"], OURS, PLAIN),
        )
    del results["99th percentile, ms"]
    report.plot(title, results, [OURS])


def call_cost(session: Connection, report: Report) -> None:
    """Each assignment takes a new snapshot, so no call finds its answer kept."""
    calls = 100_000

    def trial(call: str) -> Figures:
        loop = f"DECLARE n bigint; BEGIN FOR i IN 1..{calls} LOOP n := {call}; END LOOP; END"
        return {"µs": 1000 * milliseconds(session, f"DO $$ {loop} $$") / calls}

    session.execute("CREATE TABLE held (id bigint DEFAULT snowflake_nextval())")
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            writer = stack.enter_context(connect(host=session.info.host))
            writer.execute("INSERT INTO held DEFAULT VALUES")
            writer.execute("BEGIN; INSERT INTO held DEFAULT VALUES")
        rivals = {call: call for call in ("snowflake_settled()", "pg_backend_pid()")}
        results = in_turn("A call", 15, rivals, trial)
    report.figures("A call and its snapshot, with 100 writers in transactions", results)
    cost = results["µs"]["snowflake_settled()"].median
    report.target(f"A call of {OURS} with 100 connections", cost, " µs", at_most=20, headline=True)


def polling(session: Connection, report: Report) -> None:
    call_cost(session, report)
    delivery(session, report)
