// Nobody waits long for the database: no transaction grows with its input, and short work goes between long turns.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { couldBeLong, fairTurns } from '../../src/db/embedded/fair-turns.js';
import { chooseRows, PART_SIZE } from '../../src/db/in-parts.js';
import { sql, TEAM } from '../../src/db/sql.js';
import { newTeam, toLines } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { leak } from '../support/leaks.js';
import { hosts, match } from '../support/records.js';

const COUNT = PART_SIZE + 30;

const CHANGED_ROWS = `SELECT relname, (n_tup_ins + n_tup_upd + n_tup_del)::int AS count FROM pg_stat_xact_user_tables
  WHERE relname NOT LIKE '%tally' AND relname <> 'episode_part'`;

let server;
/** For each transaction, the most rows that it changed in one table. */
let sizes = [];

/** Asks PostgreSQL itself, so that what triggers and foreign keys change counts too. */
function measureTransactions(connection) {
  const query = connection.query.bind(connection);
  const changedRows = async () =>
    new Map((await query(CHANGED_ROWS)).rows.map(({ relname, count }) => [relname, count]));
  let before;
  async function measured(statement) {
    if (statement.text === 'COMMIT')
      sizes.push(Math.max(...[...(await changedRows())].map(([table, count]) => count - before.get(table))));
    const result = await query(statement);
    if (statement.text === 'BEGIN') before = await changedRows();
    return result;
  }
  connection.query = (...args) =>
    ['BEGIN', 'COMMIT'].includes(args[0].text) ? measured(args[0]) : query(...args);
}

beforeAll(async () => {
  server = await serveInProcess();
  const watched = new WeakSet();
  server.database.pool.on('acquire', (connection) => {
    if (!watched.has(connection)) measureTransactions(connection);
    watched.add(connection);
  });
});
afterAll(() => server.close());

/** An import's batches come before its end, and have a limit of their own. */
async function inParts(work, { batchCount = 0 } = {}) {
  sizes = [];
  const result = await work();
  const largest = Math.max(...sizes.slice(batchCount));
  expect(largest).toBeGreaterThanOrEqual(PART_SIZE);
  expect(largest).toBeLessThan(COUNT);
  return result;
}

const mutating =
  (team) =>
  (field, selection = 'changedCount') =>
    inParts(() => team.graphql(`mutation { ${field} { ${selection} } }`));

const upload = (team, path, records) => team.rest('POST', path, toLines(records));

test('a change of many findings is made in parts, and reaches them all', async () => {
  const team = await newTeam(server);
  const mutate = mutating(team);
  const lines = (day, more = {}) =>
    hosts(COUNT).map((slug) =>
      match('one.example.com', { 'template-id': slug, timestamp: `2026-03-${day}T09:00:00Z`, ...more }),
    );
  const receiptOf = async ({ receipt_id: id }) =>
    team.graphql(`{ importReceipt(id: "${id}") { missing fixed scan { id } } }`);
  const series = '/v1/scans/import?series=weekly';
  const first = await receiptOf(await inParts(() => upload(team, series, lines(10)), { batchCount: 1 }));
  const lacking = await inParts(() =>
    upload(team, series, [match('other.example.com', { timestamp: '2026-03-11T09:00:00Z' })]),
  );
  expect(await receiptOf(lacking)).toMatchObject({ missing: COUNT });
  const misses = lines(12, {
    'matcher-status': false,
    'matched-at': undefined,
    request: undefined,
    response: 'HTTP/1.1 404 Not Found\r\n\r\n',
  });
  expect(await receiptOf(await inParts(() => team.importFindings(misses), { batchCount: 1 }))).toMatchObject({
    fixed: COUNT,
  });

  const filter = 'filter: {hosts: ["one.example.com"]}';
  expect(await mutate(`findingsSetStatus(${filter}, status: OPEN)`)).toEqual({ changedCount: COUNT });
  expect(await mutate(`findingsRetest(${filter})`, 'retestCount')).toEqual({ retestCount: COUNT });
  expect(await mutate(`assetsRetire(${filter})`)).toEqual({ changedCount: 1 });
  expect(await team.findings('host', { isLive: true })).toEqual([{ host: 'other.example.com' }]);
  expect(await mutate(`scanDelete(id: "${first.scan.id}")`, 'deletedCount')).toEqual({ deletedCount: 1 });
  sizes = [];
  expect(await team.graphql(`mutation { findingsDelete(${filter}) { deletedCount } }`)).toEqual({
    deletedCount: COUNT,
  });
  expect(sizes.filter((size) => size >= COUNT - PART_SIZE)).toHaveLength(2);
});

test('so is one of many assets or leaks', async () => {
  const team = await newTeam(server);
  const mutate = mutating(team);
  const series = '/v1/assets?series=weekly';
  const { id } = await inParts(() => upload(team, series, hosts(COUNT)), { batchCount: 1 });
  await inParts(() => upload(team, series, ['other.example.org']));
  const filter = 'filter: {isMissing: true}';
  expect(await mutate(`assetsLabel(${filter}, labels: ["old"])`)).toEqual({ changedCount: COUNT });
  expect(await mutate(`assetsSetCriticality(${filter}, criticality: LOW)`)).toEqual({ changedCount: COUNT });
  expect(await mutate(`assetsRetire(${filter})`)).toEqual({ changedCount: COUNT });
  await mutate(`enumerationDelete(id: "${id}")`, 'userErrors { code }');
  sizes = [];
  expect(await team.graphql(`mutation { assetsDelete(${filter}) { deletedCount } }`)).toEqual({
    deletedCount: COUNT,
  });
  expect(sizes.filter((size) => size >= COUNT - PART_SIZE)).toHaveLength(2);

  await team.graphql('mutation { scopeAdd(entries: ["example.com"]) { __typename } }');
  await upload(
    team,
    '/v1/import/leaks',
    hosts(COUNT).map((name) => leak(`${name}@example.com`)),
  );
  expect(await mutate('leaksSetStatus(filter: {statuses: [UNFIXED]}, status: FIXED)')).toEqual({
    changedCount: COUNT,
  });
  expect(await mutate('leaksDelete(filter: {statuses: [FIXED]})', 'deletedCount')).toEqual({
    deletedCount: COUNT,
  });
});

test('another write goes between two parts, and a row that it takes out of the choice is left alone', async () => {
  const team = await newTeam(server);
  await team.importAssets(hosts(COUNT));
  const store = server.database.storeOf(team.teamId);
  const counts = await store.write(async (tx) => {
    // Each part makes this false of the rows that are still to come.
    const isUntouched = sql`a.title IS NULL AND NOT EXISTS (SELECT FROM asset WHERE team_id = ${TEAM} AND title = 'done')`;
    const lengths = [];
    for await (const ids of (await chooseRows(tx, 'asset', 'a', isUntouched)).parts) {
      await tx.prisma.asset.updateMany({ where: { id: { in: ids } }, data: { title: 'done' } });
      if (lengths.push(ids.length) > 1) continue;
      void store.write(async ({ prisma }) => {
        const [first, second] = await prisma.asset.findMany({ where: { title: null }, take: 2 });
        await prisma.asset.updateMany({ where: { id: first.id }, data: { title: 'theirs' } });
        await prisma.asset.deleteMany({ where: { id: second.id } });
      });
    }
    return lengths;
  });
  expect(counts).toEqual([PART_SIZE, COUNT - PART_SIZE - 2]);
  expect(await store.prisma.asset.count({ where: { title: 'theirs' } })).toBe(1);
});

test('a failure takes back its own part alone, and frees the turn', async () => {
  const team = await newTeam(server);
  const store = server.database.storeOf(team.teamId);
  await team.importAssets(hosts(1));
  const failing = store.write(async (tx) => {
    await tx.prisma.asset.updateMany({ data: { title: 'first' } });
    await tx.yieldTurn();
    await tx.prisma.asset.updateMany({ data: { title: 'second' } });
    throw new Error('It broke off.');
  });
  await expect(failing).rejects.toThrow('It broke off.');
  expect(await store.write(({ prisma }) => prisma.asset.findFirst())).toMatchObject({ title: 'first' });
});

test('after a long turn, short work keeps the session while it goes on, for at most as long', () => {
  const turns = fairTurns();
  turns.onTurnEnded(0, 1000);
  expect(turns.reservedUntil()).toBeLessThanOrEqual(1000);
  turns.onTurnEnded(1000, 1005);
  expect(turns.reservedUntil()).toBeGreaterThan(1005);
  expect(turns.reservedUntil()).toBeLessThan(1100);
  turns.onTurnEnded(1990, 1995);
  expect(turns.reservedUntil()).toBe(2000);

  const asSent = (text) => Buffer.from(`Q\0\0\0\n${text}\0`);
  expect(['BEGIN', 'ANALYZE finding', 'SELECT 1'].map(asSent).map(couldBeLong)).toEqual([true, true, false]);
});
