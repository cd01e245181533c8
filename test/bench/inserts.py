"""Inserts into a table with a primary key."""
import os
import subprocess
import tempfile
import time
from pathlib import Path

from functions import core_uuids
from measure import (
    add_portable_database,
    connect,
    in_turn,
    logged_latencies_us,
    milliseconds,
    ratio,
)

SERIAL, SNOWFLAKE, ULID, V4, V7 = (
    "bigserial",
    "snowflake_generate()",
    "ulid_generate()",
    "gen_random_uuid()",
    "uuidv7()",
)
GIVEN = "a key that the query gives"
ONE_ROW = "INSERT INTO t (n) VALUES (1)"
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
    new_table(session, key or "bigint")
    given = "INSERT INTO t SELECT n, n FROM (SELECT generate_series(1, 1000000)) g (n)"
    return {
        "ms": milliseconds(session, insert(1_000_000) if key else given),
        "index MB": index_mb(session),
    }


def bulk(session, report):
    keys = {SNOWFLAKE: None, SERIAL: None, GIVEN: None, **key_types(session)}
    results = in_turn("Bulk insert", 5, keys, lambda key: bulk_trial(session, key))
    ms, size = results["ms"], results["index MB"]
    report.figures("Inserting a million rows", results)
    report.limit(f"Bulk insert with {GIVEN}, speed over `{SERIAL}`", ratio(ms, SERIAL, GIVEN))
    for ours, rival, least in (SNOWFLAKE, SERIAL, 1.3), (ULID, V4, 2.5), (ULID, V7, 1.6):
        if rival in ms:
            speed = ratio(ms, rival, ours)
            work = f"Bulk insert, `{ours}` speed over `{rival}`"
            report.target(work, speed, "x", at_least=least)
    for ours, rival in (SNOWFLAKE, SERIAL), (ULID, V7):
        if rival in size:
            report.target(
                f"Index size, `{ours}` over `{rival}`", ratio(size, ours, rival), "x", at_most=1
            )


def copy(session, report):
    def trial(key):
        new_table(session, key)
        start = time.perf_counter()
        subprocess.run(["psql", "-Xqc", "\\copy t (n) FROM 'rows.txt'"], check=True)
        return {"ms": (time.perf_counter() - start) * 1000}

    Path("rows.txt").write_text("".join(f"{n}\n" for n in range(1_000_000)))
    results = in_turn("COPY", 5, key_types(session), trial)
    report.figures("`COPY` of a million rows", results)
    work = f"`COPY` with Snowflakes from the default, speed over `{SERIAL}`"
    report.target(work, ratio(results["ms"], SERIAL, SNOWFLAKE), "x", at_least=1.2)


def client_options(preloaded):
    return "-c synchronous_commit=off" + " -c session_preload_libraries=snowid" * preloaded


def single_rows_trial(session, key, clients, preloaded=False, change=""):
    seconds = 2
    new_table(session, key)
    session.execute(change)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script").write_text(ONE_ROW)
        command = f"pgbench -n -M prepared -f script --log -T {seconds} -c {clients}".split()
        environment = {**os.environ, "PGOPTIONS": client_options(preloaded)}
        subprocess.run(
            [*command, session.info.dbname],
            cwd=folder,
            env=environment,
            check=True,
            capture_output=True,
        )
        latencies = sorted(logged_latencies_us(folder))
    return {
        "rows/s": len(latencies) / seconds,
        "99.9th percentile, µs": latencies[int(len(latencies) * 0.999)],
    }


def single_rows(session, report):
    keys = key_types(session)
    twin, preloaded = f"{SERIAL} again", f"{SNOWFLAKE}, preloaded"
    for clients in 1, 8, 64:
        rivals = {name: (keys[name], clients) for name in (SNOWFLAKE, SERIAL, ULID)}
        if clients == 64:
            rivals |= {twin: rivals[SERIAL], preloaded: (*rivals[SNOWFLAKE], True)}
        title = f"Single-row inserts, {clients} client{'s' * (clients > 1)}"
        results = in_turn(title, 5, rivals, lambda rival: single_rows_trial(session, *rival))
        report.figures(title, results)
        for ours in SNOWFLAKE, ULID:
            rate, tail = (ratio(samples, ours, SERIAL) for samples in results.values())
            report.target(f"{title}, `{ours}`: speed over `bigserial`", rate, "x", at_least=1)
            report.target(
                f"{title}, `{ours}`: 99.9th percentile over `bigserial`'s", tail, "x", at_most=1
            )
    for name in twin, preloaded:
        rate, tail = (ratio(samples, name, SERIAL) for samples in results.values())
        report.limit(f"64 clients, {name}: speed over `bigserial`", rate)
        report.limit(f"64 clients, {name}: 99.9th percentile over `bigserial`'s", tail)


def first_insert(session, report):
    """What a new connection pays once. Any C function's library must be loaded."""
    keys = key_types(session)
    session.execute(
        "CREATE FUNCTION tiny() RETURNS bigint LANGUAGE c"
        f" AS '{os.environ['CLOCK_ONLY']}', 'clock_only'"
    )
    kinds = {name: (keys[name], False) for name in (SERIAL, SNOWFLAKE, ULID)}
    kinds["clock_only()"] = ("bigint DEFAULT tiny()", False)
    kinds[f"{SNOWFLAKE}, preloaded"] = (keys[SNOWFLAKE], True)
    for number, (key, _) in enumerate(kinds.values()):
        session.execute(f"CREATE TABLE first{number} (id {key}, n integer)")

    def trial(number):
        _, preloaded = list(kinds.values())[number]
        with connect(options=client_options(preloaded)) as backend:
            insert_one = f"INSERT INTO first{number} (n) VALUES (1)"
            return {"µs": 1000 * milliseconds(backend, insert_one)}

    results = in_turn("First insert", 301, {name: n for n, name in enumerate(kinds)}, trial)
    report.figures("A connection's first insert", results)
    for name in list(kinds)[1:]:
        report.limit(f"{name}: time over `{SERIAL}`", ratio(results["µs"], name, SERIAL))
    for name in SNOWFLAKE, ULID:
        slower = ratio(results["µs"], name, "clock_only()")
        report.target(f"{name}: time over a tiny library's", slower, "x", at_most=1.15)


def large_table(session, report):
    """Needs the server with small shared_buffers."""
    rows, batch = 1_000_000, 250_000

    def trial(key):
        new_table(session, key)
        wal_bytes = 0
        start = time.perf_counter()
        for _ in range(rows // batch):
            explain = "EXPLAIN (ANALYZE, TIMING OFF, WAL, FORMAT JSON) "
            plan = session.execute(explain + insert(batch)).fetchone()[0][0]["Plan"]
            wal_bytes += plan["WAL Bytes"]
            session.execute("CHECKPOINT")
        rate = rows / (time.perf_counter() - start)
        return {"rows/s": rate, "index MB": index_mb(session), "WAL MB": wal_bytes / MB}

    buffers = session.execute("SHOW shared_buffers").fetchone()[0]
    title = f"Inserting {rows:,} rows with {buffers} of shared buffers"
    results = in_turn(title, 3, key_types(session), trial)
    report.figures(title, results)
    report.plot(title, results, [SNOWFLAKE, ULID])
    for ours, rival in (SNOWFLAKE, SERIAL), (SNOWFLAKE, V4), (ULID, V7):
        if rival in results["rows/s"]:
            work = f"A table larger than `shared_buffers`, `{ours}` speed over `{rival}`"
            report.limit(work, ratio(results["rows/s"], ours, rival))


def portable(session, report):
    """In a database of its own, as the two editions do not share one."""
    add_portable_database(session)
    keys = {SERIAL: SERIAL, "portable Snowflake": f"bigint DEFAULT {SNOWFLAKE}"}
    with connect(dbname="portable") as plain:
        results = in_turn("Portable bulk insert", 5, keys, lambda key: bulk_trial(plain, key))
        report.figures("The portable edition: inserting a million rows", results)
        speed = ratio(results["ms"], SERIAL, "portable Snowflake")
        report.target(
            "Portable edition, bulk insert: speed over `bigserial`", speed, "x", at_least=0.75
        )
        for clients in 1, 8, 64:
            title = f"The portable edition: single rows, {clients} client{'s' * (clients > 1)}"
            rounds = 9 if clients == 64 else 3
            results = in_turn(
                title, rounds, keys, lambda key: single_rows_trial(plain, key, clients)
            )
            report.figures(title, results, for_users=clients == 8)
        speed = ratio(results["rows/s"], "portable Snowflake", SERIAL)
        report.target(f"{title}: speed over `bigserial`", speed, "x", at_least=0.8)


def adopted(session, report):
    """A serial key after an adoption with the defaults, which keep lastval()."""
    adoption = "CALL snowid_adopt('t', layout => 'default', accept_warnings => true)"
    keys = {SERIAL: "", "adopted": adoption}

    def trial(change, clients):
        figures = single_rows_trial(session, SERIAL, clients, change=change)
        start = session.execute("SELECT pg_current_wal_insert_lsn()").fetchone()[0]
        session.execute(insert(100_000))
        written = session.execute("SELECT pg_current_wal_insert_lsn() - %s", [start]).fetchone()[0]
        return {
            "rows/s": figures["rows/s"],
            "WAL of a row in bulk, bytes": float(written) / 100_000,
        }

    for clients in 1, 16:
        title = f"Single rows into an adopted table, {clients} client" + "s" * (clients > 1)
        results = in_turn(title, 7, keys, lambda change: trial(change, clients))
        report.figures(title, results)
        speed = ratio(results["rows/s"], "adopted", SERIAL)
        report.target(f"{title}, rate over `{SERIAL}`", speed, "x", at_least=0.9)
