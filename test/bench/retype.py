"""Changing a key's type under writes."""
import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from measure import Samples, connect, logged_latencies_us, milliseconds

TRAFFIC = """\\set id random(1, {rows})
UPDATE wide.orders SET n = n + 1 WHERE id = :id;
INSERT INTO wide.lines (order_id) VALUES (:id);
INSERT INTO wide.orders DEFAULT VALUES;
"""
MILLION = 10_000 if os.environ.get("ROUNDS") else 1_000_000  # a trial run is small


def make_orders(session, rows, referrers):
    session.execute(
        f"""DROP SCHEMA IF EXISTS wide CASCADE; CREATE SCHEMA wide;
            CREATE TABLE wide.orders (id serial, n integer DEFAULT 0, updated_at timestamptz,
                                      customer integer DEFAULT random() * 100000);
            CREATE TABLE wide.lines (id bigserial, order_id integer);
            INSERT INTO wide.orders SELECT FROM generate_series(1, {rows});
            INSERT INTO wide.lines (order_id) SELECT generate_series(1, {referrers});
            ALTER TABLE wide.orders ADD PRIMARY KEY (id);
            CREATE INDEX ON wide.orders (customer);
            ALTER TABLE wide.lines ADD PRIMARY KEY (id),
                ADD FOREIGN KEY (order_id) REFERENCES wide.orders;
            CREATE FUNCTION wide.touch() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN NEW.updated_at := now(); RETURN NEW; END';
            CREATE TRIGGER touch BEFORE UPDATE ON wide.orders
                FOR EACH ROW EXECUTE FUNCTION wide.touch()"""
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
        seconds = sum(milliseconds(backend, statement) for statement in statements) / 1000
        size = backend.execute("SELECT pg_total_relation_size('wide.orders')").fetchone()[0]
        done.set()
        writer.join()
        assert finished, "a transaction of the application failed"
        stall_us = max(logged_latencies_us(folder))
    return {
        "seconds": seconds,
        "longest stall, ms": stall_us / 1000,
        "MB at the end": size / 2**20,
    }


def steps_of(session, plan):
    return [step for step, in session.execute(f"SELECT statement FROM {plan} ORDER BY step")]


def by_figure(runs):
    figures = next(iter(runs.values()))
    return {each: {name: Samples([run[each]]) for name, run in runs.items()} for each in figures}


def widening(session, report):
    def online(rows, referrers):
        make_orders(session, rows, referrers)
        return under_traffic(rows, steps_of(session, "snowid_widen_plan('wide.orders')"))

    runs = {
        "online, 1 million rows": online(MILLION, MILLION // 10),
        "online, 10 million rows": online(10 * MILLION, MILLION),
    }
    make_orders(session, 10 * MILLION, MILLION)
    # Without the first lock, it deadlocks with the application.
    rewrite = [
        """LOCK wide.lines; ALTER TABLE wide.orders ALTER id TYPE bigint;
           ALTER TABLE wide.lines ALTER order_id TYPE bigint"""
    ]
    runs["`ALTER COLUMN TYPE`, 10 million rows"] = under_traffic(10 * MILLION, rewrite)
    session.execute("DROP SCHEMA wide CASCADE")

    small, large, blocking = runs.values()
    report.figures("Widening a key under writes", by_figure(runs))
    report.target(
        "Widening 10 million rows, longest stall",
        large["longest stall, ms"] / 1000,
        " s",
        at_most=0.5,
    )
    for title, figure, base, most in (
        ("time over `ALTER COLUMN TYPE`", "seconds", blocking, 2),
        ("size over `ALTER COLUMN TYPE`", "MB at the end", blocking, 1.1),
        ("time over 1 million", "seconds", small, 12),
    ):
        ratio = large[figure] / base[figure]
        report.target(f"Widening 10 million rows, {title}", ratio, "x", at_most=most)


def conversion(session, report):
    def sizes():
        query = "SELECT pg_table_size('people'), pg_indexes_size('people')"
        table, index = session.execute(query).fetchone()
        return {"table, MB": table / 2**20, "index, MB": index / 2**20}

    session.execute(
        f"""CREATE TABLE people (id char(26), n integer DEFAULT 0);
            INSERT INTO people SELECT lower(ulid_generate()::text)
              FROM generate_series(1, {MILLION});
            ALTER TABLE people ADD PRIMARY KEY (id)"""
    )
    runs = {"`char(26)`": sizes()}
    for statement in steps_of(session, "snowid_convert_plan('people', 'ulid', respell => true)"):
        session.execute(statement)
    runs["`ulid`"] = sizes()
    session.execute("DROP TABLE people")
    report.figures("Converting a million keys of text", by_figure(runs))
