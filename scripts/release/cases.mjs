// Imports every file of test/cases, each case in a team of its own, and decides on what they bring. A migration of
// identities must keep these decisions.
import { readdirSync, readFileSync } from 'node:fs';
import { projectPath } from '../lib/project.mjs';
import { newTeam } from './instance.mjs';

/** @typedef {import('./instance.mjs').Team} Team */

const FEEDS = /nvd|kev|epss|cve5/;
const CASE_NUMBER = /^\d+/;

/**
 * The status that a case's first finding is given after the case's first file. Others get a live one.
 * @type {Record<string, string>}
 */
const STATUSES = {
  26: 'ACCEPTED_RISK',
  38: 'ACCEPTED_RISK',
  40: 'FALSE_POSITIVE',
  42: 'FALSE_POSITIVE',
  50: 'FIXED',
};

/**
 * @param {string} file
 * @param {Buffer} content
 * @returns {string}
 */
function routeOf(file, content) {
  if (FEEDS.test(file)) return '/v1/import/feed';
  if (file.includes('leaks')) return '/v1/import/leaks';
  return /template-id|^\[\]/.test(content.toString()) ? '/v1/scans/import' : '/v1/assets';
}

/**
 * @param {Team} team
 * @param {string} status
 * @returns {Promise<void>}
 */
async function decide(team, status) {
  const [asset] = (await team.graphql('{ assets(first: 1) { nodes { id } } }')).nodes;
  if (asset) await team.mutate(`assetsLabel(filter: {ids: ["${asset.id}"]}, labels: ["reviewed"])`);
  const [finding] = (await team.graphql('{ findings(first: 1) { nodes { id } } }')).nodes;
  if (!finding) return;
  await team.mutate(`findingSetStatus(id: "${finding.id}", status: ${status}, reason: "Decided at review.")`);
  await team.mutate(`findingLabel(id: "${finding.id}", labels: ["reviewed"])`);
  await team.mutate(`findingLinkTicket(id: "${finding.id}", tracker: "jira", ticketId: "SEC-1")`);
}

/**
 * @param {string} url
 * @returns {Promise<Team[]>}
 */
export async function fillCases(url) {
  const files = readdirSync(projectPath('test/cases')).toSorted();
  const numberOf = (/** @type {string} */ file) => CASE_NUMBER.exec(file)?.[0];
  const teams = [];
  for (const number of new Set(files.flatMap((file) => numberOf(file) ?? []))) {
    const team = await newTeam(url, `Case ${number}`);
    for (const [index, file] of files.filter((each) => numberOf(each) === number).entries()) {
      const content = readFileSync(projectPath('test/cases', file));
      const route = routeOf(file, content);
      // Some cases are there to be refused.
      const response = await team.request('POST', route, content);
      if (!response.ok) console.log(`${file} was refused: ${(await response.json()).message}`);
      else if (!FEEDS.test(file)) team.noteImport(route, content);
      if (index === 0) await decide(team, STATUSES[number] ?? 'TRIAGED');
    }
    teams.push(team);
  }
  return teams;
}
