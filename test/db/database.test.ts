import { afterAll, beforeAll, expect, test } from 'vitest';
import { openDatabase } from '../../src/db/database.js';
import { sql, TEAM } from '../../src/db/sql.js';
import { readSettings } from '../../src/server/settings.js';
import { newDatabase } from '../support/instances.js';

const open = (location) =>
  openDatabase(location, (error) => {
    throw error;
  });

let database;

beforeAll(async () => {
  database = await open(readSettings(await newDatabase()).database);
  await database.prisma.team.createMany({ data: ['one', 'two'].map((id) => ({ id, name: id })) });
});

afterAll(() => database.close());

test("a team's client stays in its team, whatever team it is told", async () => {
  const [one, two] = ['one', 'two'].map((id) => database.storeOf(id).prisma.scopeEntry);
  await database
    .storeOf('one')
    .write((tx) =>
      tx.prisma.scopeEntry.create({ data: { teamId: 'two', value: 'example.com', kind: 'DOMAIN' } }),
    );
  expect(await two.findMany({ where: { teamId: 'one' } })).toEqual([]);
  expect(
    await database
      .storeOf('two')
      .write((tx) => tx.prisma.scopeEntry.deleteMany({ where: { OR: [{ teamId: 'one' }] } })),
  ).toEqual({ count: 0 });
  expect(await one.findMany()).toMatchObject([{ teamId: 'one' }]);
});

test('raw SQL that does not name the team is refused', async () => {
  await expect(database.storeOf('one').query(sql`SELECT * FROM finding`)).rejects.toThrow(
    'No team in the statement',
  );
});

test('a write that fails leaves nothing behind, and is never seen meanwhile', async () => {
  const store = database.storeOf('two');
  let reading = Promise.resolve(-1);
  const writing = store.write(async (tx) => {
    await tx.query(
      sql`INSERT INTO scope_entry (team_id, value, kind) VALUES (${TEAM}, 'example.org', 'DOMAIN')`,
    );
    await tx.prisma.scopeEntry.create({ data: { value: 'example.net', kind: 'DOMAIN' } });
    reading = Promise.resolve(store.prisma.scopeEntry.count());
    await tx.query(sql`SELECT ${TEAM}::int`);
  });
  await expect(writing).rejects.toThrow('invalid input syntax');
  expect([await reading, await store.prisma.scopeEntry.count()]).toEqual([0, 0]);
});

test("Prisma and plain SQL share their own team's transaction, while another team's runs beside it", async () => {
  const seen = await Promise.all(
    ['one', 'two', 'one', 'two'].map((teamId, index) =>
      database.storeOf(teamId).write(async (tx) => {
        const value = `${index}.example`;
        await tx.prisma.scopeEntry.create({ data: { value, kind: 'DOMAIN' } });
        return tx.query(
          sql`DELETE FROM scope_entry WHERE team_id = ${TEAM} AND value = ${value} RETURNING value`,
        );
      }),
    ),
  );
  expect(seen).toEqual([0, 1, 2, 3].map((index) => [{ value: `${index}.example` }]));
});

test('a transaction that has ended runs no more statements', async () => {
  const tx = await database.storeOf('one').write(async (own) => own);
  await expect(tx.query(sql`SELECT ${TEAM}::text`)).rejects.toThrow('The transaction is over.');
});

test('a database from a newer release is refused', async () => {
  const location = readSettings(await newDatabase()).database;
  const newer = await open(location);
  await newer.pool.query(`INSERT INTO glacis_migration (version) VALUES (999)`);
  await newer.close();
  await expect(open(location)).rejects.toThrow('written by a newer Glacis');
});
