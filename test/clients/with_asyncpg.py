"""asyncpg, on a new table and on an adopted one."""
import asyncio
import subprocess

import asyncpg


async def main():
    conn = await asyncpg.connect()
    await conn.execute("CALL snowid_adopt('customers', allow_rewrite => true, layout => 'default')")
    await conn.execute("ALTER TABLE things ADD name text")
    await conn.set_builtin_type_codec("snowflake", codec_name="int8")
    await conn.set_builtin_type_codec("ulid", codec_name="uuid")

    for table in "things", "customers":
        one = await conn.fetchval(f"INSERT INTO {table} (name) VALUES ($1) RETURNING id", "one")
        names = [str(n) for n in range(3000)]
        many = await conn.fetch(
            f"INSERT INTO {table} (name) SELECT unnest($1::text[]) RETURNING name, id", names
        )
        await conn.copy_records_to_table(
            table, columns=["id", "name"], records=[(2**53 + 3, "fixture")]
        )
        stored = dict(await conn.fetch(f"SELECT name, id FROM {table}"))
        assert stored["one"] == one > 2**53 and stored["fixture"] == 2**53 + 3
        assert all(stored[name] == id for name, id in many)
        await conn.execute("ANALYZE")
        assert "_pkey" in await conn.fetchval(f"EXPLAIN SELECT * FROM {table} WHERE id = $1", one)
        assert "DEFAULT public.snowflake_" in subprocess.getoutput(f"pg_dump -s -t {table}")

    ulid, ksuid = await conn.fetchrow("SELECT ulid, ksuid FROM things LIMIT 1")
    assert (
        await conn.fetchval(
            "SELECT count(*) FROM things WHERE ulid = $1 AND ksuid = $2", ulid, ksuid
        )
        == 1
    )
    print("asyncpg: keys, lookups and COPY hold")


asyncio.run(main())
