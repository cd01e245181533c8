"""psycopg 3, in text and in binary."""
import psycopg
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types import TypeInfo


def check_index(conn, condition, value):
    plan = conn.execute(f"EXPLAIN SELECT * FROM things WHERE {condition}", [value]).fetchall()
    assert "Index Scan" in plan[0][0], plan


def in_text(conn):
    id, ulid, ksuid = conn.execute(
        "INSERT INTO things DEFAULT VALUES RETURNING id::bigint, ulid, ksuid"
    ).fetchone()
    row = conn.execute(
        "SELECT * FROM things WHERE id = %s AND ulid = %s AND ksuid = %s", [id, ulid, ksuid]
    ).fetchone()

    assert row == (str(id), ulid, ksuid) and (len(ulid), len(ksuid)) == (26, 27), row
    for column, value in ("id", id), ("id", str(id)), ("ulid", ulid.lower()), ("ksuid", ksuid):
        check_index(conn, f"{column} = %s", value)
    assert conn.execute("SELECT snowflake_min('2025-01-02', %s)", ["js53"]).fetchone() == (
        86400000 << 12,
    )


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

    assert row == (id, ulid.bytes, ksuid) and id > 2**53 and len(ksuid) == 20, row
    for condition, value in ("id = %b", id), ("ulid = %b", ulid), ("ksuid = %b::ksuid", ksuid):
        check_index(conn, condition, value)
    assert conn.execute("SELECT snowflake_min('2025-01-02', %b)", ["js53"]).fetchone() == (
        86400000 << 12,
    )


with psycopg.connect() as connection:
    in_text(connection)
    in_binary(connection)
print(f"psycopg {psycopg.__version__}: text and binary work")
