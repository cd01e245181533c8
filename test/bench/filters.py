"""Time filters, and what their hooks cost other queries."""
import os

from measure import connect, in_turn, milliseconds, ratio


def time_filter(session, report):
    session.execute(
        """CREATE TABLE events AS
           SELECT snowflake_make(timestamptz '2025-06-01' + n * interval '1 s', 0, 0) AS id, n
             FROM (SELECT generate_series(1, 10000000)) g (n);
           ALTER TABLE events ADD PRIMARY KEY (id)"""
    )
    session.execute("VACUUM ANALYZE events")
    session.execute("CHECKPOINT")
    since = "timestamptz '2025-06-01' + interval '9990001 s'"
    by_time = f"snowflake_timestamp(id) >= {since}"
    rivals = {
        "rewritten": ("on", by_time, 50),
        "rewrite off": ("off", by_time, 1),
        "bounds by hand": ("on", f"id >= snowflake_min({since})", 50),
    }

    def trial(rival):
        rewrite, condition, repeats = rival
        session.execute(f"SET snowid.rewrite_time_filters = {rewrite}")
        query = f"SELECT sum(n) FROM events WHERE {condition};"
        return {"ms": milliseconds(session, query * repeats) / repeats}

    results = in_turn("Time filter", 15, rivals, trial)
    session.execute("RESET snowid.rewrite_time_filters; DROP TABLE events")
    report.figures("Summing the last 0.1% of 10 million rows", results)
    speed = ratio(results["ms"], "rewrite off", "rewritten")
    report.target("Time filter, speed over the rewrite off", speed, "x", at_least=100)
    slower = ratio(results["ms"], "rewritten", "bounds by hand")
    report.target("Time filter, time over bounds by hand", slower, "x", at_most=1.5)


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
