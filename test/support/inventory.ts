import { expect } from 'vitest';
import { heldSite } from '../engine/support/servers.js';
import { allowLoopback } from './practice.js';
import { template, uploadTemplates } from './templates.js';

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
    .poll(async () => (await latestExecution(team, id, kind)).status, { timeout: 120_000 })
    .not.toBe('RUNNING');
  return latestExecution(team, id, kind);
}

/** A scan of 299 exposed targets and a sound one, which holds up its last job until `site.release`. */
export async function startHeldScan(team) {
  await allowLoopback(team);
  await uploadTemplates(team, template('git-config'));
  const isLast = ({ url }) => url.startsWith('/last/');
  const site = await heldSite((request) => (isLast(request) ? undefined : '[core]'), isLast);
  const targets = [...Array.from({ length: 299 }).keys(), 'last'].map((base) => `${site.url}/${base}`);
  const { id } = await team.rest('POST', '/v1/scans', { templates: ['git-config'], targets });
  await expect.poll(site.urls).toContain('/last/.git/config');
  return { id, site };
}

/** What httpx would report of a server on loopback. */
export const loopbackProbe = ({ url }, fields = {}) => ({ url, status_code: 200, ...fields });
