// node-postgres: no ID is rounded.
'use strict';

const assert = require('assert/strict');
const {Client} = require('pg');

async function main() {
  const client = new Client();
  await client.connect();

  const inserted = await client.query('INSERT INTO things DEFAULT VALUES RETURNING *');
  const {id, ulid, ksuid} = inserted.rows[0];  // all three are strings
  const found = await client.query(
      'SELECT json_agg(things) AS things FROM things WHERE id = $1 AND ulid = $2 AND ksuid = $3',
      [id, ulid, ksuid]);

  assert.equal(typeof id, 'string');
  assert.deepEqual(found.rows[0].things, [{id, ulid, ksuid}]);
  for (const [column, value] of Object.entries({id, ulid, ksuid})) {
    const plan = await client.query(`EXPLAIN SELECT * FROM things WHERE ${column} = $1`, [value]);
    assert.match(plan.rows[0]['QUERY PLAN'], /Index Scan/);
  }

  const odd = await client.query(
      `SELECT min(id), json_agg(id) AS typed, json_agg(id::bigint) AS plain,
            snowflake_min('2025-01-01', $2) AS first
       FROM things WHERE id = $1`,
      ['9007199254740993', 'js53']);
  assert.deepEqual(odd.rows[0], {
    min: '9007199254740993',
    typed: ['9007199254740993'],
    plain: [9007199254740992],  // what the type is there to prevent
    first: '0',
  });
  await client.end();
  console.log('node-postgres: no ID is rounded');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
