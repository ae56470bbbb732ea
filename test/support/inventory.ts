import { expect } from 'vitest';

export const createGroup = async (team, filters, name = 'Group') =>
  (await team.rest('POST', '/v1/asset/enumerate/group', { name, filters })).id;

export async function download(team, path) {
  const response = await fetch(team.url + path, { headers: team.headers });
  expect(response.status, path).toBe(200);
  return response.text();
}

export const latestExecution = async (team, id, kind = 'scan') =>
  (
    await team.graphql(
      `{ ${kind}(id: "${id}") { latestExecution { id status isScheduled checkCount doneCount matchedCount inconclusiveCount problems } } }`,
    )
  ).latestExecution;

/** Waits for the latest execution to end, and gives it. */
export async function ended(team, id, kind = 'scan') {
  await expect
    .poll(async () => (await latestExecution(team, id, kind)).status, { timeout: 60_000 })
    .not.toBe('RUNNING');
  return latestExecution(team, id, kind);
}

/** What httpx would report of a server on loopback. */
export const loopbackProbe = ({ url }, fields = {}) => ({ url, status_code: 200, ...fields });
