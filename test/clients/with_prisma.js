// Prisma Client, on a new table and on an adopted one. Prisma Migrate needs a program that it
// downloads, and is not run.
'use strict';

const assert = require('assert/strict');
const {execFileSync} = require('child_process');
const fs = require('fs');
const path = require('path');
const {PrismaPg} = require('@prisma/adapter-pg');

// These settings keep Prisma from fetching that program, and from looking for updates.
function generateClient() {
  fs.copyFileSync(path.join(__dirname, 'schema.prisma'), 'schema.prisma');
  fs.symlinkSync(process.env.NODE_PATH, 'node_modules');
  const offline = {PRISMA_SCHEMA_ENGINE_BINARY: '/bin/false', CHECKPOINT_DISABLE: '1'};
  execFileSync(
      'node_modules/.bin/prisma', ['generate', '--no-hints'], {env: {...process.env, ...offline}});
  return require(path.resolve('client')).PrismaClient;
}

async function main() {
  const PrismaClient = generateClient();
  const prisma =
      new PrismaClient({adapter: new PrismaPg({}), log: [{level: 'query', emit: 'event'}]});
  let lastQuery;
  prisma.$on('query', (event) => lastQuery = event.query);
  await prisma
      .$executeRaw`CALL snowid_adopt('customers', NULL, true, 'default', keep_lastval => false)`;
  await prisma.$executeRaw`CREATE TABLE orders (
    id bigint PRIMARY KEY DEFAULT snowflake_generate(),
    ref uuid NOT NULL UNIQUE DEFAULT uuidv7_generate(), name text NOT NULL)`;

  for (const [table, model] of [['orders', prisma.order], ['customers', prisma.customer]]) {
    const one = await model.create({data: {name: 'one'}});
    const many = await model.createManyAndReturn(
        {data: Array.from({length: 3000}, (_, n) => ({name: `${n}`}))});
    await model.create({data: {id: 2n ** 53n + 1n, name: 'fixture'}});
    const stored = await prisma.$queryRawUnsafe(`SELECT id::text, name FROM ${table}`);
    const ids = new Map(stored.map((row) => [row.name, row.id]));
    const isWrong = (row) => ids.get(row.name) !== `${row.id}` || !(row.id > 2n ** 53n);
    assert.deepEqual([one, ...many].filter(isWrong), []);
    assert.equal(ids.get('fixture'), '9007199254740993');
    assert.deepEqual(
        await model.findMany({cursor: {id: many[0].id}, skip: 1, take: 2}), many.slice(1, 3));

    await prisma.$executeRaw`ANALYZE`;
    assert.deepEqual(await model.findUnique({where: {id: one.id}}), one);
    const plan = await prisma.$queryRawUnsafe(`EXPLAIN ${lastQuery}`, one.id, 1, 0);
    assert.match(JSON.stringify(plan), /_pkey/);
  }

  const [thing] = await prisma.$queryRaw`SELECT * FROM things WHERE id = ${2n ** 53n + 1n}`;
  assert.equal(thing.id, '9007199254740993');
  assert.deepEqual(
      await prisma.$queryRaw`SELECT * FROM things WHERE ulid = ${thing.ulid}`, [thing]);
  await prisma.$disconnect();
  console.log('Prisma: keys, lookups and cursors hold');
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
