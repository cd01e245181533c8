"""The functions alone: generating, sorting, parsing and printing."""
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

from measure import connect, in_turn, ratio, time_in_turn

MASTODON = "snowflake_generate('mastodon')"
ROUNDS = 15


def calls(call, count=1_000_000):
    return f"SELECT count({call}) FROM (SELECT generate_series(1, {count})) g"


def core_uuids(session):
    return ["gen_random_uuid()"] + ["uuidv7()"] * (session.info.server_version >= 180000)


def generate(session, report):
    session.execute("CREATE SEQUENCE s")
    library = os.environ["CLOCK_ONLY"]
    session.execute(f"CREATE FUNCTION clock_only() RETURNS bigint STRICT LANGUAGE c AS '{library}'")
    # Those that are compared run side by side, since a machine's speed can change within a round.
    order = ["snowflake_generate()", MASTODON, "nextval('s')", "ksuid_generate()"]
    order += ["ulid_generate()", "clock_only()", "uuidv7_generate()", *core_uuids(session)]
    ms = time_in_turn("Generate", ROUNDS, session, {call: calls(call) for call in order})
    report.figures("Generating a million IDs", {"ms": ms})

    share = 100 * 1_000_000 / 4096 / ms["snowflake_generate()"].median
    report.target("Default layout, share of 4096 IDs per ms", share, "%", at_least=99)
    speed = ratio(ms, "nextval('s')", MASTODON)
    report.target("`mastodon` layout, speed over `nextval`", speed, "x", at_least=3)
    fastest = min(core_uuids(session), key=lambda call: ms[call].median)
    for call in ["ulid_generate()", "uuidv7_generate()"]:
        work, speed = f"`{call}`, speed over `{fastest}`", ratio(ms, fastest, call)
        report.target(work, speed, "x", at_least=10)
        limit = ratio(ms, call, "clock_only()")
        report.target(f"`{call}`, time over reading the clock", limit, "x", at_most=1.25)


def cache(session, report):
    def together(size):
        with connect() as first, connect() as second, ThreadPoolExecutor() as pool:
            for backend in first, second:
                backend.execute(f"SET snowid.cache = {size}; SELECT {MASTODON}")
            start = time.perf_counter()
            list(pool.map(lambda backend: backend.execute(calls(MASTODON)), [first, second]))
            return {"ms": (time.perf_counter() - start) * 1000}

    sizes = {f"snowid.cache = {size}": size for size in (1, 16, 256)}
    results = in_turn("Cache", ROUNDS, sizes, together)
    report.figures("Two backends at once, a million `mastodon` IDs each", results)


def memory(session, report):
    def private_kb(count):
        # Read with the last row, before the query's own memory is freed.
        status = backend.execute(
            f"""SELECT max(CASE n WHEN {count} THEN pg_read_file('/proc/self/status') END),
                       count({MASTODON}), count(ulid_generate())
                  FROM (SELECT generate_series(1, {count})) g (n)"""
        ).fetchone()[0]
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1])

    with connect() as backend:
        before, after = private_kb(1_000_000), private_kb(100_000_000)
    work = "Backend memory at 100 million IDs, over that at 1 million"
    report.target(work, after / before, "x", at_most=1.05)


def text_and_order(session, report):
    session.execute(
        """CREATE TABLE shuffled AS
           SELECT id AS ulid, id::uuid AS uuid, ksuid_generate(t) AS ksuid,
                  id::text AS ulid_text, id::uuid::text AS uuid_text
             FROM (SELECT now() - random() * interval '1 day'
                     FROM generate_series(1, 1000000)) g (t),
                  ulid_generate(t) AS id"""
    )
    session.execute("VACUUM FREEZE shuffled")
    statements = {
        f"sort {kind}": f"SELECT {kind} FROM shuffled ORDER BY 1 OFFSET 1000000"
        for kind in ("uuid", "ulid", "ksuid")
    }
    for kind in "uuid", "ulid":
        statements[f"parse {kind}"] = f"SELECT count({kind}_text::{kind}) FROM shuffled"
        statements[f"print {kind}"] = f"SELECT count({kind}::text) FROM shuffled"
    ms = time_in_turn("Sort, parse and print", ROUNDS, session, statements)
    session.execute("DROP TABLE shuffled")

    report.figures("Sorting, parsing and printing a million values", {"ms": ms})
    for kind, most in ("ulid", 1.1), ("ksuid", 1.5):
        slower = ratio(ms, f"sort {kind}", "sort uuid")
        report.target(f"Sort `{kind}`, time over `uuid`", slower, "x", at_most=most)
    for work, least in ("parse", 2), ("print", 1):
        speed = ratio(ms, f"{work} uuid", f"{work} ulid")
        report.target(f"{work.title()} `ulid`, speed over `uuid`", speed, "x", at_least=least)


def public_ids(session, report):
    """pgcrypto runs the cipher alone, with its key derived beforehand and no text."""
    session.execute(
        """CREATE EXTENSION pgcrypto; SELECT publicid_add_key(sha256('secret'));
           CREATE TABLE shown AS
           SELECT id, publicid_encode(id, 'cus') AS public,
                  encrypt(int8send(id) || int8send(0), key, 'aes-ecb/pad:none') AS block
             FROM generate_series(1::bigint, 500000) AS id,
                  substr(hmac('cus', sha256('secret'), 'sha256'), 1, 16) AS key"""
    )
    cipher = "substr(hmac('cus', sha256('secret'), 'sha256'), 1, 16), 'aes-ecb/pad:none'"
    calls = {
        "publicid_encode": "publicid_encode(id, 'cus')",
        "pgcrypto's encrypt": f"encrypt(int8send(id) || int8send(0), {cipher})",
        "publicid_decode": "publicid_decode(public, 'cus')",
        "pgcrypto's decrypt": f"decrypt(block, {cipher})",
    }
    ms = time_in_turn(
        "Public IDs",
        ROUNDS,
        session,
        {name: f"SELECT count({call}) FROM shown" for name, call in calls.items()},
    )
    session.execute("DROP TABLE shown; DROP EXTENSION pgcrypto")
    report.figures("500,000 public IDs", {"ms": ms})
    for ours, theirs in ("publicid_encode", "pgcrypto's encrypt"), (
        "publicid_decode",
        "pgcrypto's decrypt",
    ):
        report.target(f"`{ours}`, speed over {theirs}", ratio(ms, theirs, ours), "x", at_least=3)
