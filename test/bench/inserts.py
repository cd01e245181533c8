"""Inserts into a table with a primary key."""
import os
import subprocess
import tempfile
import time
from pathlib import Path

from functions import core_uuids
from measure import connect, in_turn, logged_latencies_us, milliseconds, ratio

SERIAL, SNOWFLAKE, ULID, V4, V7 = (
    "bigserial",
    "snowflake_nextval()",
    "ulid_generate()",
    "gen_random_uuid()",
    "uuidv7()",
)
MB = 1024 * 1024


def key_types(session):
    ours = {SNOWFLAKE: f"bigint DEFAULT {SNOWFLAKE}", ULID: f"ulid DEFAULT {ULID}"}
    return {
        SERIAL: SERIAL,
        **{call: f"uuid DEFAULT {call}" for call in core_uuids(session)},
        **ours,
    }


def new_table(session, key):
    session.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {key} PRIMARY KEY, n integer)")
    session.execute("CHECKPOINT")


def insert(rows):
    return f"INSERT INTO t (n) SELECT generate_series(1, {rows})"


def index_mb(session):
    return session.execute("SELECT pg_relation_size('t_pkey')").fetchone()[0] / MB


def bulk_trial(session, key):
    new_table(session, key)
    return {"ms": milliseconds(session, insert(1_000_000)), "index MB": index_mb(session)}


def bulk(session, report):
    results = in_turn("Bulk insert", 9, key_types(session), lambda key: bulk_trial(session, key))
    ms, size = results["ms"], results["index MB"]
    report.figures("Inserting a million rows", results)
    report.panel("Inserting a million rows with a primary key, ms", ms, [SNOWFLAKE, ULID])
    for ours, rival, least in (SNOWFLAKE, SERIAL, 1.3), (ULID, V4, 2.5), (ULID, V7, 1.6):
        if rival in ms:
            speed = ratio(ms, rival, ours)
            report.target(f"Bulk insert, `{ours}` speed over `{rival}`", speed, "x", at_least=least)
    for ours, rival in (SNOWFLAKE, SERIAL), (ULID, V7):
        if rival in size:
            report.target(
                f"Index size, `{ours}` over `{rival}`", ratio(size, ours, rival), "x", at_most=1
            )


def copy(session, report):
    data = "".join(f"{n}\n" for n in range(1_000_000)).encode()

    def trial(key):
        new_table(session, key)
        start = time.perf_counter()
        with session.cursor().copy("COPY t (n) FROM STDIN") as stream:
            stream.write(data)
        return {"ms": (time.perf_counter() - start) * 1000}

    keys = {"serial": "serial", **key_types(session)}
    del keys[SERIAL]
    report.figures(
        "`COPY` of a million rows, with the key from its default", in_turn("COPY", 5, keys, trial)
    )


def single_rows_trial(session, key, clients):
    seconds = 2
    new_table(session, key)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script").write_text("INSERT INTO t (n) VALUES (1)")
        options = f"-n -M prepared -f script --log -T {seconds} -c {clients}"
        command = f"pgbench {options} {session.info.dbname}"
        options = {**os.environ, "PGOPTIONS": "-c synchronous_commit=off"}
        subprocess.run(command.split(), cwd=folder, env=options, check=True, capture_output=True)
        latencies = sorted(logged_latencies_us(folder))
    return {
        "rows/s": len(latencies) / seconds,
        "99.9th percentile, µs": latencies[int(len(latencies) * 0.999)],
    }


def single_rows(session, report):
    keys = {name: key_types(session)[name] for name in (SERIAL, SNOWFLAKE, ULID)}
    for clients in 1, 8, 64:
        title = f"Single-row inserts, {clients} client{'s' * (clients > 1)}"
        results = in_turn(title, 9, keys, lambda key: single_rows_trial(session, key, clients))
        report.figures(title, results)
        for ours in SNOWFLAKE, ULID:
            rate, tail = (ratio(samples, ours, SERIAL) for samples in results.values())
            report.target(f"{title}, `{ours}`: speed over `bigserial`", rate, "x", at_least=1)
            report.target(
                f"{title}, `{ours}`: 99.9th percentile over `bigserial`'s", tail, "x", at_most=1
            )


def locality(session, report):
    """Needs the server with small shared_buffers."""
    batch = 250_000

    def trial(key):
        new_table(session, key)
        wal_bytes = buffers_read = 0
        start = time.perf_counter()
        for _ in range(rows // batch):
            explain = "EXPLAIN (ANALYZE, TIMING OFF, BUFFERS, WAL, FORMAT JSON) "
            plan = session.execute(explain + insert(batch)).fetchone()[0][0]["Plan"]
            wal_bytes += plan["WAL Bytes"]
            buffers_read += plan["Shared Read Blocks"]
            session.execute("CHECKPOINT")
        return {
            "rows/s": rows / (time.perf_counter() - start),
            "WAL MB": wal_bytes / MB,
            "index MB": index_mb(session),
            "buffers read": buffers_read,
        }

    buffers = session.execute("SHOW shared_buffers").fetchone()[0]
    for rows, rounds in (1_000_000, 3), (10_000_000, 1):
        title = f"Locality: {rows:,} rows with {buffers} of shared buffers"
        results = in_turn(title, rounds, key_types(session), trial)
        report.figures(title, results)
    report.panel(
        f"WAL for {rows:,} rows with a small cache, MB", results["WAL MB"], [SNOWFLAKE, ULID]
    )


def portable(session, report):
    """In a database of its own, as the two editions do not share one."""
    session.execute("CREATE DATABASE portable")
    script = subprocess.check_output(Path(__file__).resolve().parents[2] / "scripts/portable")
    subprocess.run(["psql", "-Xq", "-d", "portable"], input=script, check=True)
    keys = {SERIAL: SERIAL, "portable Snowflake": f"bigint DEFAULT {SNOWFLAKE}"}
    with connect(dbname="portable") as plain:
        results = in_turn("Portable bulk insert", 5, keys, lambda key: bulk_trial(plain, key))
        report.figures("The portable edition: inserting a million rows", results)
        speed = ratio(results["ms"], SERIAL, "portable Snowflake")
        report.target(
            "Portable edition, bulk insert: speed over `bigserial`", speed, "x", at_least=0.6
        )
        for clients in 1, 8, 64:
            title = f"The portable edition: single rows, {clients} client{'s' * (clients > 1)}"
            report.figures(
                title, in_turn(title, 3, keys, lambda key: single_rows_trial(plain, key, clients))
            )
