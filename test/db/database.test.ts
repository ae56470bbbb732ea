import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/db/database.js';
import { toOutageError } from '../../src/db/failures.js';
import { inTransaction } from '../../src/db/pool.js';
import { prepared, sql, TEAM } from '../../src/db/sql.js';
import { createBudget } from '../../src/primitives/budget.js';
import { readSettings } from '../../src/server/settings.js';
import { POSTGRES_URL } from '../support/databases.js';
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

test('statements that were sent behind a failed one give its error', async () => {
  let reasons;
  await database.storeOf('one').write(async (tx) => {
    const sent = [sql`SELECT 1 / 0, ${TEAM}::text`, sql`SELECT ${TEAM}::text`].map((each) => tx.query(each));
    reasons = (await Promise.allSettled(sent)).map(({ reason }) => reason?.message);
  });
  expect(reasons).toEqual(['division by zero', 'division by zero']);
});

test('a prepared statement works on every connection, and goes with a broken one', async () => {
  const store = database.storeOf('one');
  const statement = prepared(sql`SELECT ${TEAM}::text AS "preparedHere"`);
  for (let round = 0; round < 20; round++) {
    const failing = store.write(async (tx) => {
      throw new Error((await tx.query(statement))[0].preparedHere);
    });
    await expect(failing).rejects.toThrow(/^one$/);
  }
  expect(await Promise.all([store.query(statement), store.query(statement)])).toEqual([
    [{ preparedHere: 'one' }],
    [{ preparedHere: 'one' }],
  ]);
  const kept = `SELECT count(*)::int FROM pg_prepared_statements WHERE statement LIKE '%"preparedHere"'`;
  await expect.poll(async () => (await database.pool.query(kept)).rows[0].count).toBeLessThanOrEqual(2);
});

test('a transaction that has ended runs no more statements', async () => {
  const tx = await database.storeOf('one').write(async (own) => own);
  await expect(tx.query(sql`SELECT ${TEAM}::text`)).rejects.toThrow('The transaction is over.');
});

const addEntry = (tx) => tx.prisma.scopeEntry.create({ data: { value: 'outage.example', kind: 'DOMAIN' } });

test.each([
  ['53100', 'disk is full'],
  ['25006', 'read-only'],
  ['57P01', 'cannot be reached'],
  ['53300', 'cannot be reached'],
  ['22012', 'no outage'],
])('the error %s means the same from a statement, from Prisma and from a commit', async (code, meaning) => {
  const store = database.storeOf('one');
  onTestFinished(() => database.pool.query('DROP FUNCTION fail CASCADE'));
  await database.pool.query(`
    CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no' USING ERRCODE = '${code}'; END $$;
    CREATE TRIGGER at_once BEFORE DELETE ON scope_entry EXECUTE FUNCTION fail();
    CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON scope_entry INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`);
  for (const work of [
    (tx) => tx.query(sql`DELETE FROM scope_entry WHERE team_id = ${TEAM}`),
    (tx) => tx.prisma.scopeEntry.deleteMany(),
    addEntry,
  ]) {
    const error = await store.write(work).catch((cause) => cause);
    expect(error).toBeInstanceOf(Error);
    expect(toOutageError(error)?.message ?? 'no outage').toContain(meaning);
  }
});

test.runIf(POSTGRES_URL)(
  'a transaction whose connection is lost fails as an outage, and the next one works',
  async () => {
    const store = database.storeOf('one');
    for (const next of [addEntry, (tx) => tx.query(sql`SELECT ${TEAM}::text`), () => {}]) {
      const writing = store.write(async (tx) => {
        await addEntry(tx);
        const [{ pid }] = await tx.query(sql`SELECT pg_backend_pid() AS pid, ${TEAM}::text`);
        await database.pool.query('SELECT pg_terminate_backend($1, 10000)', [pid]);
        await next(tx);
      });
      expect(toOutageError(await writing.catch((error) => error))?.message).toContain('cannot be reached');
    }
    expect(await store.write(addEntry)).toMatchObject({ value: 'outage.example' });
  },
);

test('a database from a newer release is refused', async () => {
  const location = readSettings(await newDatabase()).database;
  const newer = await open(location);
  await newer.pool.query(`INSERT INTO glacis_migration (version) VALUES (999)`);
  await newer.close();
  await expect(open(location)).rejects.toThrow('written by a newer Glacis');
});

describe("an operation's reads", () => {
  const limited = () => database.storeOf('one').limitedTo(createBudget());
  const ENDLESS = sql`SELECT count(*), ${TEAM}::text FROM generate_series(1, 100000) a, generate_series(1, 100000) b`;

  test('are refused where one result is too large, by SQL and by Prisma, and others go on', async () => {
    const tooLarge = { code: 'TOO_LARGE', message: expect.stringContaining("statement's result") };
    const store = limited();
    const huge = sql`SELECT repeat('x', 1000000), ${TEAM}::text FROM generate_series(1, 5000)`;
    await expect(store.query(huge)).rejects.toMatchObject(tooLarge);
    await expect(store.prisma.scopeEntry.count()).rejects.toMatchObject(tooLarge);

    await database.pool.query(
      `INSERT INTO team (id, name) SELECT 'big' || n, repeat('x', 1000000) FROM generate_series(1, 52) n`,
    );
    await expect(limited().prisma.team.findMany()).rejects.toMatchObject(tooLarge);
    expect(await limited().prisma.team.count()).toBe(54);
  });

  test.runIf(POSTGRES_URL)('have a time limit, which writes do not', async () => {
    const setting = sql`SELECT current_setting('statement_timeout') AS limit WHERE ${TEAM}::text IS NOT NULL`;
    expect(await limited().query(setting)).toEqual([{ limit: '30s' }]);
    expect(await limited().write((tx) => tx.query(setting))).toEqual([{ limit: '0' }]);

    const outcome = limited()
      .query(ENDLESS)
      .catch((error) => error);
    const cancel = `SELECT pg_cancel_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND state = 'active' AND query LIKE 'SELECT count(*),%'`;
    await expect.poll(async () => (await database.pool.query(cancel)).rowCount).toBe(1);
    expect(await outcome).toMatchObject({ code: 'TIMEOUT' });
  });

  test.skipIf(POSTGRES_URL)(
    'give way to others on the embedded database, and are refused if they must do so again and again',
    async () => {
      const progress = { isOver: false };
      const outcome = limited()
        .query(ENDLESS)
        .catch((error) => error)
        .finally(() => (progress.isOver = true));
      // Without the cancellation, none of these would ever be answered.
      while (!progress.isOver) await database.storeOf('two').write((tx) => tx.prisma.scopeEntry.count());
      expect(await outcome).toMatchObject({
        code: 'TIMEOUT',
        message: expect.stringContaining('kept others waiting'),
      });
      expect(await limited().prisma.team.count({ where: { id: 'one' } })).toBe(1);
    },
  );
});

test('a snapshot holds nobody up, and shows nothing that is written meanwhile', async () => {
  const COUNT = `SELECT FROM team WHERE id IN ('before', 'meanwhile')`;
  await database.prisma.team.create({ data: { id: 'before', name: 'before' } });
  await database.withSnapshotPool((pool) =>
    inTransaction(pool, async (client) => {
      await client.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      expect((await client.query(COUNT)).rowCount).toBe(1);
      await database.prisma.team.create({ data: { id: 'meanwhile', name: 'meanwhile' } });
      expect((await client.query(COUNT)).rowCount).toBe(1);
    }),
  );
});
