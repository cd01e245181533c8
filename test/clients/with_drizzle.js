// Drizzle, on a new table and on an adopted one.
'use strict';

const assert = require('assert/strict');
const {generateDrizzleJson, generateMigration, pushSchema} = require('drizzle-kit/api');
const {eq, sql} = require('drizzle-orm');
const {drizzle} = require('drizzle-orm/node-postgres');
const {bigint, pgTable, text} = require('drizzle-orm/pg-core');
const {Client} = require('pg');

const snowflakeKey = () =>
    bigint({mode: 'bigint'}).primaryKey().default(sql`ids.snowflake_generate()`);
const orders = pgTable('orders', {id: snowflakeKey(), name: text().notNull()});
const customers = pgTable('customers', {id: snowflakeKey(), name: text().notNull()});

async function main() {
  const client = new Client();
  await client.connect();
  const db = drizzle(client);
  await client.query(`DROP TABLE things; DROP EXTENSION snowid; CREATE SCHEMA ids;
                      CREATE EXTENSION snowid SCHEMA ids;
                      CALL ids.snowid_adopt('customers', NULL, true, 'default', keep_lastval => false)`);
  await client.query('DROP SEQUENCE customers_id_seq');
  const migration = await generateMigration(generateDrizzleJson({}), generateDrizzleJson({orders}));
  assert.match(migration[0], /bigint PRIMARY KEY DEFAULT ids.snowflake_generate\(\)/);
  await client.query(migration.join(';'));

  for (const table of [orders, customers]) {
    const [one] = await db.insert(table).values({name: 'one'}).returning();
    const many = await db.insert(table)
                     .values(Array.from({length: 3000}, (_, n) => ({name: `${n}`})))
                     .returning();
    const [fixture] =
        await db.insert(table).values({id: 2n ** 53n + 1n, name: 'fixture'}).returning();
    const stored = await db.execute(sql`SELECT id::text, name FROM ${table}`);
    const ids = new Map(stored.rows.map((row) => [row.name, row.id]));
    const isWrong = (row) => ids.get(row.name) !== `${row.id}` || !(row.id > 2n ** 53n);
    assert.deepEqual([one, ...many].filter(isWrong), []);
    assert.equal(fixture.id, 9007199254740993n);

    await client.query('ANALYZE');
    const lookup = db.select().from(table).where(eq(table.id, one.id));
    assert.deepEqual(await lookup, [one]);
    const plan = await db.execute(sql`EXPLAIN ${lookup.getSQL()}`);
    assert.match(plan.rows[0]['QUERY PLAN'], /_pkey/);
  }

  // This reads the schema back from the database, defaults included.
  assert.deepEqual((await pushSchema({orders, customers}, db)).statementsToExecute, []);
  await client.end();
  console.log('Drizzle: keys, lookups and migrations hold');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
