// TypeORM, on a new table and on an adopted one.
'use strict';

const assert = require('assert/strict');
const {DataSource, EntitySchema} = require('typeorm');

const columns = {
  id: {type: 'bigint', primary: true, default: () => 'snowflake_generate()'},
  name: {type: 'text'},
};

async function main() {
  const entities = ['orders', 'customers'].map((name) => new EntitySchema({name, columns}));
  const source = await new DataSource({type: 'postgres', entities}).initialize();
  await source.query(
      `CALL snowid_adopt('customers', NULL, true, 'default', keep_lastval => false)`);
  const pending = async () =>
      (await source.driver.createSchemaBuilder().log()).upQueries.map((up) => up.query);
  assert.deepEqual((await pending()).map((query) => query.slice(0, 21)), ['CREATE TABLE "orders"']);
  await source.synchronize();
  assert.deepEqual(await pending(), []);

  for (const entity of entities) {
    const repository = source.getRepository(entity);
    const one = await repository.save({name: 'one'});
    const many = await repository.save(Array.from({length: 3000}, (_, n) => ({name: `${n}`})));
    await repository.save({id: '9007199254740993', name: 'fixture'});
    const stored = await source.query(`SELECT id::text, name FROM ${entity.options.name}`);
    const ids = new Map(stored.map((row) => [row.name, row.id]));
    const isWrong = (row) => ids.get(row.name) !== row.id || BigInt(row.id) <= 2n ** 53n;
    assert.deepEqual([one, ...many].filter(isWrong), []);
    assert.equal((await repository.findOneBy({id: '9007199254740993'})).name, 'fixture');

    await source.query('ANALYZE');
    const [lookup, parameters] =
        repository.createQueryBuilder().where({id: one.id}).getQueryAndParameters();
    assert.match(
        (await source.query(`EXPLAIN ${lookup}`, parameters))[0]['QUERY PLAN'], /Index Scan/);
    const table = await source.createQueryRunner().getTable(entity.options.name);
    assert.equal(table.findColumnByName('id').default, 'snowflake_generate()');
  }
  await source.destroy();
  console.log('TypeORM: keys, lookups and migrations hold');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
