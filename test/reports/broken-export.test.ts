import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { newFolder } from '../support/instances.js';
import { download } from '../support/inventory.js';
import { day, hosts, match } from '../support/records.js';

let server;
let team;

beforeAll(async () => {
  server = await serveInProcess();
  team = await newTeam(server);
  // The newest finding is on a later page of every format.
  await team.importFindings([
    ...hosts(1000).map((host) => match(host)),
    match('newest.example.com', { timestamp: day(2) }),
  ]);
  const { nodes } = await team.graphql(
    '{ findings(first: 1, orderBy: [{ field: FIRST_SEEN, direction: DESC }]) { nodes { id } } }',
  );
  server.failStatementsWith(nodes[0].id);
});
afterAll(() => server.close());

test.each(['csv', 'jsonl', 'json'])(
  'a %s export that breaks off does not end like a whole one',
  async (type) => {
    await expect(download(team, `/v1/scans/results/export?type=${type}`)).rejects.toThrow('terminated');
  },
);

test('glacis export says so, and spares the earlier file', async () => {
  const folder = newFolder();
  const file = join(folder, 'findings.csv');
  writeFileSync(file, 'earlier');
  const outcome = await team.cli(['export', 'findings', '-o', file]);
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('broke off') });
  expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['findings.csv'], 'earlier']);
});
