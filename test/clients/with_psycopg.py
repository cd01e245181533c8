"""psycopg 3, in text and in binary."""
import unittest

import psycopg
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types import TypeInfo

check = unittest.TestCase()


def check_index(conn, condition, value):
    plan = conn.execute(f"EXPLAIN SELECT * FROM things WHERE {condition}", [value]).fetchall()
    check.assertIn("Index Scan", plan[0][0])


def in_text(conn):
    id, ulid, ksuid = conn.execute(
        "INSERT INTO things DEFAULT VALUES RETURNING id::bigint, ulid, ksuid"
    ).fetchone()
    row = conn.execute(
        "SELECT * FROM things WHERE id = %s AND ulid = %s AND ksuid = %s", [id, ulid, ksuid]
    ).fetchone()

    check.assertEqual((row, len(ulid), len(ksuid)), ((str(id), ulid, ksuid), 26, 27))
    for column, value in ("id", id), ("id", str(id)), ("ulid", ulid.lower()), ("ksuid", ksuid):
        check_index(conn, f"{column} = %s", value)
    lowest = conn.execute("SELECT snowflake_min('2025-01-02', %s)", ["js53"]).fetchone()
    check.assertEqual(lowest, (86400000 << 12,))


def in_binary(conn):
    class SnowflakeLoader(Loader):
        format = Format.BINARY

        def load(self, data):
            return int.from_bytes(data, "big", signed=True)

    conn.adapters.register_loader(TypeInfo.fetch(conn, "snowflake").oid, SnowflakeLoader)
    id, ulid, ksuid = conn.execute(
        "INSERT INTO things DEFAULT VALUES RETURNING id, ulid::uuid, ksuid", binary=True
    ).fetchone()
    row = conn.execute(
        "SELECT * FROM things WHERE id = %b AND ulid = %b AND ksuid = %b::ksuid",
        [id, ulid, ksuid],
        binary=True,
    ).fetchone()

    check.assertEqual((row, len(ksuid)), ((id, ulid.bytes, ksuid), 20))
    check.assertGreater(id, 2**53)
    for condition, value in ("id = %b", id), ("ulid = %b", ulid), ("ksuid = %b::ksuid", ksuid):
        check_index(conn, condition, value)
    lowest = conn.execute("SELECT snowflake_min('2025-01-02', %b)", ["js53"]).fetchone()
    check.assertEqual(lowest, (86400000 << 12,))


with psycopg.connect() as connection:
    in_text(connection)
    in_binary(connection)
print(f"psycopg {psycopg.__version__}: text and binary work")
