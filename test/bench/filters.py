"""Time filters, and what their hooks cost other queries."""
import os

from measure import connect, in_turn, milliseconds, ratio


# Each form, and the same query by hand on the key. A row is made every 10 seconds from 2025-06-01.
NEWEST = "timestamptz '2025-06-01' + interval '99900010 s'"
TIME = "snowflake_timestamp(id)"


def keys(start, end):
    return f"id >= snowflake_min('{start}') AND id < snowflake_min('{end}')"


def total(condition, source="events"):
    return f"SELECT sum(n) FROM {source} WHERE {condition}"


def newest(order, rows):
    return f"SELECT sum(n) FROM (SELECT n FROM events ORDER BY {order} DESC LIMIT {rows}) s"


ONE_DAY = keys("2026-03-08", "2026-03-09")
FORMS = {
    "a range": (total(f"{TIME} >= {NEWEST}"), total(f"id >= snowflake_min({NEWEST})")),
    "`::date`": (total(f"{TIME}::date = '2026-03-08'"), total(ONE_DAY)),
    "`date_trunc`, an hour": (
        total(f"date_trunc('hour', {TIME}) = '2026-03-08 05:00'"),
        total(keys("2026-03-08 05:00", "2026-03-08 06:00")),
    ),
    "`AT TIME ZONE`": (
        total(f"({TIME} AT TIME ZONE 'Asia/Kolkata')::date = '2026-03-08'"),
        total(keys("2026-03-07 18:30", "2026-03-08 18:30")),
    ),
    "`date_bin`, an hour": (
        total(f"date_bin('1 hour', {TIME}, '2020-01-01') = '2026-03-08 05:00'"),
        total(keys("2026-03-08 05:00", "2026-03-08 06:00")),
    ),
    "`<@ tstzrange`": (total(f"{TIME} <@ tstzrange('2026-03-08', '2026-03-09')"), total(ONE_DAY)),
    "`IN`, two dates": (
        total(f"{TIME}::date IN ('2026-03-08', '2027-03-08')"),
        total(f"{ONE_DAY} OR {keys('2027-03-08', '2027-03-09')}"),
    ),
    "`OR`": (
        total(f"{TIME} < '2025-06-01 12:00' OR {TIME} >= '2028-08-01 06:00'"),
        total("id < snowflake_min('2025-06-01 12:00') OR id >= snowflake_min('2028-08-01 06:00')"),
    ),
    "`UNION ALL`": (
        total(f"{TIME} >= {NEWEST}", "with_archive"),
        total(f"id >= snowflake_min({NEWEST})", "with_archive"),
    ),
    "`max`": (f"SELECT max({TIME}) FROM events", "SELECT snowflake_timestamp(max(id)) FROM events"),
    "`ORDER BY`, 10 rows": (newest(TIME, 10), newest("id", 10)),
    "`ORDER BY`, 10,000 rows": (newest(TIME, 10000), newest("id", 10000)),
}


def time_queries(session, report):
    session.execute(
        """CREATE TABLE events AS
           SELECT snowflake_make(timestamptz '2025-06-01' + n * interval '10 s', 0, 0) AS id, n
             FROM (SELECT generate_series(1, 10000000)) g (n);
           ALTER TABLE events ADD PRIMARY KEY (id);
           CREATE TABLE archive (LIKE events INCLUDING ALL);
           CREATE VIEW with_archive AS TABLE events UNION ALL TABLE archive"""
    )
    session.execute("VACUUM ANALYZE events, archive")
    session.execute("CHECKPOINT")

    def trial(rival):
        rewrite, query, repeats = rival
        session.execute(f"SET snowid.rewrite_time_filters = {rewrite}")
        return {"µs": 1000 * milliseconds(session, f"{query};" * repeats) / repeats}

    columns = {}
    for form, (by_time, by_hand) in FORMS.items():
        assert session.execute(by_time).fetchone() == session.execute(by_hand).fetchone(), form
        rivals = {
            "rewritten, µs": ("on", by_time, 50),
            "by hand, µs": ("on", by_hand, 50),
            "rewrite off, µs": ("off", by_time, 1),
        }
        times = in_turn(form, 7, rivals, trial)["µs"]
        for rival, samples in times.items():
            columns.setdefault(rival, {})[form] = samples
        report.target(
            f"Time query, {form}: speed over its scan",
            ratio(times, "rewrite off, µs", "rewritten, µs"),
            "x",
            at_least=100,
        )
        report.target(
            f"Time query, {form}: time over that by hand",
            ratio(times, "rewritten, µs", "by hand, µs"),
            "x",
            at_most=1.5,
        )
    session.execute("RESET snowid.rewrite_time_filters; DROP TABLE events, archive CASCADE")
    report.figures("Time queries for up to 0.1% of 10 million rows", columns)


def planning(session, report):
    session.execute("CREATE TABLE plain (id bigint PRIMARY KEY, parent bigint, at timestamptz)")
    loop = """DO $$BEGIN FOR i IN 1..200 LOOP EXECUTE
        'SELECT FROM plain a JOIN plain b ON b.id = a.parent JOIN plain c ON c.id = b.parent
          WHERE a.at > now() AND c.id < 5 ORDER BY a.id LIMIT 1'; END LOOP; END$$"""

    with connect() as loaded, connect() as plain:
        loaded.execute("LOAD 'snowid'")
        backends = {"snowid loaded": loaded, "not loaded": plain}
        for backend in backends.values():
            os.sched_setaffinity(backend.info.backend_pid, {min(os.sched_getaffinity(0))})
        results = in_turn("Planning", 201, backends, lambda one: {"ms": milliseconds(one, loop)})
    report.figures("Planning an unrelated join 200 times", results)
    slower = ratio(results["ms"], "snowid loaded", "not loaded")
    report.target(
        "Unrelated planning, time with snowid loaded over without", slower, "x", at_most=1.02
    )
