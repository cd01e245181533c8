// PGlite, which is PostgreSQL in WebAssembly, takes the portable edition.
'use strict';

const assert = require('assert/strict');
const fs = require('fs');
const {PGlite} = require('@electric-sql/pglite');

async function main() {
  const file = fs.readFileSync(process.env.PORTABLE_FILE, 'utf8');
  const db = new PGlite();
  await db.exec(file);
  await db.exec(`
    CREATE TABLE things (id serial PRIMARY KEY, n integer, ulid ulid DEFAULT ulid_generate());
    CALL snowid_adopt('things', allow_rewrite => true, layout => 'default');
    INSERT INTO things (n) SELECT generate_series(1, 5000)`);
  await db.transaction((transaction) => transaction.query(file));
  await db.exec('INSERT INTO things (n) VALUES (5001)');

  const {rows} = await db.query(
      'SELECT id, n, ulid, snowflake_timestamp(id) AS created_at FROM things ORDER BY id');
  assert.deepEqual(rows.map((row) => row.n), Array.from({length: 5001}, (_, n) => n + 1));
  assert.equal(new Set(rows.map((row) => row.ulid)).size, 5001);
  assert.equal(typeof rows[0].id, 'bigint');
  const made = rows.at(-1).created_at;
  assert.ok(Math.abs(Date.now() - made) < 60000, `expected the time now, and got ${made}`);

  await db.exec('DROP TABLE things; CALL snowid_uninstall()');
  await db.close();
  console.log('PGlite: the portable edition installs, updates, makes IDs and uninstalls');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
