import { readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { startPracticeSite } from '../../src/server/practice-site.js';
import { projectPath } from './processes.js';
import { match } from './records.js';

export const PRACTICE_TEMPLATE = readFileSync(
  projectPath('examples/templates/practice-debug-page.yaml'),
  'utf8',
);

export const base64 = (text) => Buffer.from(text).toString('base64');

/** It is closed when the test ends. */
export async function practiceSite() {
  const site = await startPracticeSite();
  onTestFinished(() => site.close());
  return site;
}

export const allowLoopback = (operator) =>
  operator.graphql('mutation { scopeAdd(entries: ["127.0.0.1"]) { scope { value } } }');

/** What nuclei would report of a site with the practice template. */
export function practiceMatch(url, fields = {}) {
  return match('127.0.0.1', {
    'template-id': 'practice-debug-page',
    'template-encoded': base64(PRACTICE_TEMPLATE),
    info: { name: 'Debug page is public', severity: 'high' },
    url,
    'matched-at': `${url}/debug`,
    request: `GET ${new URL(`${url}/debug`).pathname} HTTP/1.1\r\nHost: ${new URL(url).host}\r\n\r\n`,
    response: 'HTTP/1.1 200 OK\r\n\r\nPractice debug console',
    ...fields,
  });
}

/** Asks as a person would, and waits for the verdict. */
export async function retest(team, id, selection = 'verdict reason finding { status resolution }') {
  const { retest: started, userErrors } = await team.graphql(
    `mutation ($id: ID!) { findingRetest(id: $id) { retest { completed { ${selection} } } userErrors { message } } }`,
    { id },
  );
  if (!started) throw new Error(JSON.stringify(userErrors));
  return started.completed;
}

export const setPolicy = (team, input) =>
  team.graphql(
    'mutation ($input: PolicyInput!) { policySet(input: $input) { policy { isAutoVerify goneAfterHours closeAfterMissedScans } userErrors { message } } }',
    { input },
  );
