import { readFileSync } from 'node:fs';
import { packagePath } from '../primitives/package-files.js';

const example = (file: string): string => readFileSync(packagePath(`examples/${file}`), 'utf8');

/** Through the same routes as anyone's data. The examples' hosts end up out of scope, so nothing can contact them. */
export async function fillDemo(url: string, key: string, siteUrl: string): Promise<void> {
  async function post(path: string, body: string): Promise<void> {
    const response = await fetch(url + path, {
      method: 'POST',
      headers: { 'X-API-Key': key, 'Content-Type': 'application/json' },
      body,
    });
    const reply = await response.text();
    if (!response.ok) throw new Error(`The demo's data was refused: ${reply}`);
  }

  const practiceFinding = {
    'template-id': 'practice-debug-page',
    info: { name: 'Debug page is public', severity: 'high', tags: ['exposure', 'practice'] },
    type: 'http',
    url: siteUrl,
    'matched-at': `${siteUrl}/debug`,
  };
  await post(
    '/v1/import/templates?filename=practice-debug-page.yaml',
    example('templates/practice-debug-page.yaml'),
  );
  await post('/v1/import/feed', example('epss.csv'));
  await post('/v1/assets?name=Discovery', example('httpx.jsonl'));
  await post('/v1/scans/import?name=Weekly', example('nuclei.jsonl') + JSON.stringify(practiceFinding));

  // Leaks need their domain in scope, but only while they are imported.
  const changeScope = (mutation: string): Promise<void> =>
    post(
      '/graphql',
      JSON.stringify({ query: `mutation { ${mutation}(entries: ["example.com"]) { scope { value } } }` }),
    );
  await changeScope('scopeAdd');
  await post('/v1/import/leaks', example('leaks.csv'));
  await changeScope('scopeRemove');
}
