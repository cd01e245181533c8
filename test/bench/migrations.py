"""Planning an adoption, and widening a key under writes."""
import re
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from measure import (
    Samples,
    connect,
    in_turn,
    logged_latencies_us,
    milliseconds,
    ratio,
    time_in_turn,
)

TRAFFIC = """\\set id random(1, {rows})
UPDATE wide.orders SET n = n + 1 WHERE id = :id;
INSERT INTO wide.lines (order_id) VALUES (:id);
INSERT INTO wide.orders DEFAULT VALUES;
"""


def make_schema(session, schema, tables):
    session.execute(f"CREATE SCHEMA {schema}")
    for n in range(tables):
        table = f"{schema}.t{n}"
        session.execute(
            f"""CREATE TABLE {table} (id serial PRIMARY KEY,
                parent integer REFERENCES {schema}.t{n // 2})"""
        )
        if n % 10 == 0:
            session.execute(f"CREATE VIEW {schema}.v{n} AS TABLE {table}")


def adoption_report(session, report, tables=2000):
    """Each table has a column that looks like a key, and each tenth a cast and a routine too."""
    make_schema(session, "reported", tables)
    for n in range(tables):
        table = f"reported.t{n}"
        session.execute(f"ALTER TABLE {table} ADD owner_id integer")
        if n % 10 == 0:
            session.execute(
                f"""CREATE VIEW reported.cast{n} AS SELECT id::bigint::integer FROM {table};
                    CREATE FUNCTION reported.parent{n}(child integer) RETURNS integer LANGUAGE sql
                    AS 'SELECT parent FROM {table} WHERE id = child'"""
            )
    statements = {
        "the plan": "SELECT FROM snowid_adopt_schema_plan('reported')",
        "the report": "SELECT FROM snowid_adopt_schema_check('reported')",
    }
    times = time_in_turn("Adoption report", 3, session, statements)
    report.figures(f"Reporting on the adoption of {tables:,} tables", {"ms": times})
    cost = ratio(times, "the report", "the plan")
    report.target(f"Adoption report on {tables:,} tables, over their plan", cost, "x", at_most=2)
    for n in range(tables):  # one transaction could not hold all their locks
        session.execute(f"DROP TABLE reported.t{n} CASCADE")
    session.execute("DROP SCHEMA reported CASCADE")


def adoption_plan(session, report):
    for tables in 200, 2000:
        make_schema(session, f"s{tables}", tables)

    def trial(tables):
        return {"ms": milliseconds(session, f"SELECT FROM snowid_adopt_schema_plan('s{tables}')")}

    results = in_turn("Adoption plan", 5, {f"{n} tables": n for n in (200, 2000)}, trial)
    report.figures("Planning the adoption of a schema", results)
    growth = ratio(results["ms"], "2000 tables", "200 tables")
    report.target("Adoption plan, time for 2,000 tables over 200", growth, "x", at_most=12)


def make_orders(session, rows, referrers):
    session.execute(
        f"""DROP SCHEMA IF EXISTS wide CASCADE; CREATE SCHEMA wide;
            CREATE TABLE wide.orders (id serial, n integer DEFAULT 0);
            CREATE TABLE wide.lines (id bigserial, order_id integer);
            INSERT INTO wide.orders SELECT FROM generate_series(1, {rows});
            INSERT INTO wide.lines (order_id) SELECT generate_series(1, {referrers});
            ALTER TABLE wide.orders ADD PRIMARY KEY (id);
            ALTER TABLE wide.lines ADD PRIMARY KEY (id),
                ADD FOREIGN KEY (order_id) REFERENCES wide.orders"""
    )
    session.execute("VACUUM ANALYZE wide.orders, wide.lines")
    session.execute("CHECKPOINT")


def under_traffic(rows, statements):
    """Runs statements in one backend while two clients write."""
    with tempfile.TemporaryDirectory() as folder, connect() as backend:
        Path(folder, "script").write_text(TRAFFIC.format(rows=rows))
        done = threading.Event()

        def write():
            # pgbench cannot be stopped with its log whole, so it runs in short turns.
            while not done.is_set():
                subprocess.run(
                    "pgbench -n -f script --log -T 2 -c 2 -R 200".split(),
                    cwd=folder,
                    check=True,
                    capture_output=True,
                )
            finished.append(True)

        finished = []
        writer = threading.Thread(target=write)
        writer.start()
        time.sleep(0.5)
        seconds, backfill_kb = 0.0, 0
        for statement in statements:
            seconds += milliseconds(backend, statement) / 1000
            if "backfill" in statement:
                status = backend.execute("SELECT pg_read_file('/proc/self/status')").fetchone()[0]
                backfill_kb = int(re.search(r"RssAnon:\s+(\d+)", status)[1])
        done.set()
        writer.join()
        assert finished, "a transaction of the application failed"
        stall_us = max(logged_latencies_us(folder))
    return {
        "seconds": seconds,
        "longest stall, ms": stall_us / 1000,
        "MB after the backfill": backfill_kb / 1024,
    }


def widening(session, report):
    def online(rows, referrers):
        make_orders(session, rows, referrers)
        plan = "SELECT statement FROM snowid_widen_plan('wide.orders') ORDER BY step"
        return under_traffic(rows, [statement for statement, in session.execute(plan)])

    runs = {
        "online, 500,000 rows and as many referrers": online(500_000, 500_000),
        "online, 1 million rows": online(1_000_000, 100_000),
        "online, 10 million rows": online(10_000_000, 1_000_000),
    }
    make_orders(session, 10_000_000, 1_000_000)
    # Without the first lock, it deadlocks with the application.
    rewrite = [
        """LOCK wide.lines; ALTER TABLE wide.orders ALTER id TYPE bigint;
           ALTER TABLE wide.lines ALTER order_id TYPE bigint"""
    ]
    runs["`ALTER COLUMN TYPE`, 10 million rows"] = under_traffic(10_000_000, rewrite)
    session.execute("DROP SCHEMA wide CASCADE")

    both, small, large, _ = runs.values()
    report.figures(
        "Widening a key under writes",
        {figure: {name: Samples([run[figure]]) for name, run in runs.items()} for figure in both},
    )
    report.target(
        "Widening 10 million rows, longest stall",
        large["longest stall, ms"] / 1000,
        " s",
        at_most=1,
        headline=True,
    )
    report.target("Widening 500,000 rows and as many referrers", both["seconds"], " s", at_most=30)
    for figure, work, most in ("seconds", "time", 12), ("MB after the backfill", "memory", 1.2):
        report.target(
            f"Widening, {work} for 10 million rows over 1 million",
            large[figure] / small[figure],
            "x",
            at_most=most,
        )
