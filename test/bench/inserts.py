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
    results = in_turn("Bulk insert", 15, keys, lambda key: bulk_trial(session, key))
    ms, size = results["ms"], results["index MB"]
    report.figures("Inserting a million rows", results)
    report.limit(f"Bulk insert with {GIVEN}, speed over `{SERIAL}`", ratio(ms, SERIAL, GIVEN))
    generated = {name: ms[name] for name in key_types(session)}
    report.panel("Inserting a million rows with a primary key, ms", generated, [SNOWFLAKE, ULID])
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


def client_options(preloaded):
    return "-c synchronous_commit=off" + " -c session_preload_libraries=snowid" * preloaded


def single_rows_trial(session, key, clients, preloaded=False):
    seconds = 2
    new_table(session, key)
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
        results = in_turn(title, 15, rivals, lambda rival: single_rows_trial(session, *rival))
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
    slower = ratio(results["µs"], "clock_only()", SERIAL)
    report.limit("A first insert with `clock_only()`, time over `bigserial`", slower)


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
    subprocess.run(["psql", "-Xqv", "ON_ERROR_STOP=1", "portable"], input=script, check=True)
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
