"""Cursors and the settled ID: what they cost, and their speed beside the other cures."""
import contextlib
import select
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from measure import add_portable_database, connect, in_turn, milliseconds, ratio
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
    reader: str = "query"  # or "cursor", "listen" or "none"
    database: str = "postgres"


SNOWFLAKES = "id bigint PRIMARY KEY DEFAULT snowflake_generate()"
ADD_CURSOR = "CALL snowid_add_cursor('events', 'bench')"
POLL = "SELECT id FROM snowid_poll(NULL::events, 'bench', wait => '{}')"
ALONE, OURS = "no poller", "`snowflake_settled()`"
CURSOR, COUNTED, PORTABLE = "cursor, Snowflake", "cursor, `bigserial`", "portable, `bigserial`"
CURES = {
    ALONE: Cure(reader="none"),
    "no cure": Cure(),
    CURSOR: Cure(columns=SNOWFLAKES, setup=ADD_CURSOR, reader="cursor"),
    COUNTED: Cure(setup=ADD_CURSOR, reader="cursor"),
    PORTABLE: Cure(setup=ADD_CURSOR, reader="cursor", database="portable"),
    OURS: Cure(columns=SNOWFLAKES, condition="id <= snowflake_settled()"),
    "`LISTEN`/`NOTIFY`": Cure(
        setup="""
CREATE OR REPLACE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS
  'BEGIN PERFORM pg_notify(''events'', NEW.id::text); RETURN NULL; END';
CREATE TRIGGER tell AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION tell();
LISTEN events""",
        reader="listen",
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
SECONDS, PAUSE_S = 2, 0.001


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
        self.delivered_at: dict[int, float] = {}

    def query(self) -> list[int]:
        time.sleep(PAUSE_S)
        cure = self.cure
        bound = self.session.execute(cure.before).fetchone()[0] if cure.before else None
        rows = self.session.execute(
            f"SELECT {cure.position} FROM events WHERE ({cure.position}) > ({self.position})"
            f" AND {cure.condition.format(bound=bound)} ORDER BY {cure.position} LIMIT 1000"
        ).fetchall()
        if rows:
            self.position = ", ".join(f"'{value}'" for value in rows[-1])
        return [row[-1] for row in rows]

    def cursor(self) -> list[int]:
        return [row[0] for row in self.session.execute(POLL.format("100 ms"))]

    def listen(self) -> list[int]:
        client = self.session.pgconn
        select.select([client.socket], [], [], 0.1)
        client.consume_input()
        return [int(notice.extra) for notice in iter(client.notifies, None)]

    def none(self) -> list[int]:
        time.sleep(0.1)
        return []

    def poll(self) -> bool:
        """Returns whether it got rows."""
        ids = getattr(self, self.cure.reader)()
        self.delivered_at.update(dict.fromkeys(ids, time.time()))
        return bool(ids)


def delivery_trial(host: str, cure: Cure, with_bystander: bool) -> Figures:
    place = {"host": host, "dbname": cure.database}
    with connect(**place) as session, connect(**place) as bystander:
        session.execute("DROP TABLE IF EXISTS events, unrelated")
        for table in "events", "unrelated":
            session.execute(f"CREATE TABLE {table} ({cure.columns})")
        session.execute(cure.setup)
        poller = Poller(session, cure)
        if with_bystander:
            bystander.execute("BEGIN; INSERT INTO unrelated DEFAULT VALUES")
        # A thread each, or a client that prepares behind a lock stalls the one that holds it.
        with pgbench(host, WRITER, f"-c 8 -j 8 -T {SECONDS} {cure.database}") as writers:
            while writers.poll() is None:
                poller.poll()
        bystander.commit()
        while poller.poll():
            pass
        committed_at = dict(
            session.execute(
                "SELECT id, date_part('epoch', pg_xact_commit_timestamp(xmin)) FROM events"
            )
        )
    figures: Figures = {"writers' rows/s": len(committed_at) / SECONDS}
    if cure.reader == "none":
        return figures
    delays_ms = [1000 * (at - committed_at[key]) for key, at in poller.delivered_at.items()]
    return figures | {
        "median delay, ms": statistics.median(delays_ms),
        "99th percentile, ms": statistics.quantiles(delays_ms, n=100)[-1],
        "rows missed": len(committed_at) - len(delays_ms),
    }


def delivery(session: Connection, report: Report) -> None:
    session.execute(
        "CREATE FUNCTION last_id_at_rest() RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN"
        " LOCK events IN SHARE MODE; RETURN (SELECT coalesce(max(id), 0) FROM events); END $$"
    )
    host = session.info.host
    for held in False, True:
        case = ", with a transaction open on another table" * held
        title = f"Polling behind 8 writers{case}"
        results = in_turn(title, 5, CURES, lambda cure: delivery_trial(host, cure, held))
        rates = results["writers' rows/s"]
        shown = {
            figure: {name: samples for name, samples in rivals.items() if name != ALONE}
            for figure, rivals in results.items()
        }
        report.figures(title, shown)
        for name, limit in (CURSOR, 2), (COUNTED, 2), (PORTABLE, 25):
            delay = results["median delay, ms"][name].median
            report.target(f"Median delay{case}: {name}", delay, " ms", at_most=limit)
            if not held:
                rate = ratio(rates, name, ALONE)
                report.target(f"Writers' rate over that with {ALONE}: {name}", rate, "x", 0.98)
    del shown["99th percentile, ms"]
    plotted = "no cure", COUNTED, "`LISTEN`/`NOTIFY`", "`LOCK TABLE`", "`pg_snapshot_xmin`"
    chart = {figure: {name: rivals[name] for name in plotted} for figure, rivals in shown.items()}
    report.plot(title, chart, [COUNTED])


def idle_cost(session: Connection, report: Report) -> None:
    session.execute(f"CREATE TABLE events (id bigserial PRIMARY KEY); {ADD_CURSOR}")
    session.execute(POLL.format("0"))
    times = Path(f"/proc/{session.info.backend_pid}/schedstat")
    before_ns = int(times.read_text().split()[0])
    waited_ms = milliseconds(session, POLL.format("10 s"))
    busy_ms = (int(times.read_text().split()[0]) - before_ns) / 1e6
    report.target("An idle consumer's share of a core", 100 * busy_ms / waited_ms, "%", at_most=1)


def call_cost(session: Connection, report: Report) -> None:
    """Each assignment takes a new snapshot, so no call finds its answer kept."""
    calls = 100_000

    def trial(call: str) -> Figures:
        loop = f"DECLARE n bigint; BEGIN FOR i IN 1..{calls} LOOP n := {call}; END LOOP; END"
        return {"µs": 1000 * milliseconds(session, f"DO $$ {loop} $$") / calls}

    session.execute("CREATE TABLE held (id bigint DEFAULT snowflake_generate())")
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            writer = stack.enter_context(connect(host=session.info.host))
            writer.execute("INSERT INTO held DEFAULT VALUES")
            writer.execute("BEGIN; INSERT INTO held DEFAULT VALUES")
        rivals = {call: call for call in ("snowflake_settled()", "pg_backend_pid()")}
        results = in_turn("A call", 15, rivals, trial)
    report.figures(
        "A call and its snapshot, with 100 writers in transactions", results, for_users=False
    )
    cost = results["µs"]["snowflake_settled()"].median
    report.target(f"A call of {OURS} with 100 connections", cost, " µs", at_most=20)


def polling(session: Connection, report: Report) -> None:
    call_cost(session, report)
    idle_cost(session, report)
    add_portable_database(session)
    delivery(session, report)
