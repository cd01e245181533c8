"""asyncpg, on a new table and on an adopted one."""
import asyncio
import subprocess
import unittest

import asyncpg

check = unittest.TestCase()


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
        check.assertEqual((stored["one"], stored["fixture"]), (one, 2**53 + 3))
        check.assertGreater(one, 2**53)
        check.assertEqual({name: stored[name] for name in names}, dict(many))
        await conn.execute("ANALYZE")
        check.assertIn(
            "_pkey", await conn.fetchval(f"EXPLAIN SELECT * FROM {table} WHERE id = $1", one)
        )
        check.assertIn("DEFAULT public.snowflake_", subprocess.getoutput(f"pg_dump -s -t {table}"))

    ulid, ksuid = await conn.fetchrow("SELECT ulid, ksuid FROM things LIMIT 1")
    lookup = "SELECT count(*) FROM things WHERE ulid = $1 AND ksuid = $2"
    check.assertEqual(await conn.fetchval(lookup, ulid, ksuid), 1)
    print("asyncpg: keys, lookups and COPY hold")


asyncio.run(main())
