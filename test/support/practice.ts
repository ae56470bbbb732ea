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
    ...fields,
  });
}
