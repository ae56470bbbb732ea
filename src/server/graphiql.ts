import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { packagePath } from '../primitives/package-files.js';

// The page holds all of its code, and may fetch from nowhere but this server.
const POLICY = [
  "default-src 'self' data: blob:",
  "script-src 'unsafe-inline' blob:",
  "style-src 'unsafe-inline'",
  "frame-ancestors 'none'",
].join('; ');

// The page asks for the schema once, as it loads, when it has no key yet.
const INSTRUCTIONS = [
  '# 1. Put your key in the Headers pane below.',
  '# 2. Run this query with Ctrl-Enter.',
  '# 3. For docs and completion, re-fetch the',
  '#    schema with the arrows at the lower left.',
].join('\n');

/** The demo opens them all. Elsewhere there is only the first. */
const TABS = [
  'assets-with-open-critical-findings',
  'fix-list',
  'assets-with-leaks-and-findings',
  'retest',
  'watch-retests',
];

let demoKey: string | undefined;

/** Only the demo may call this, since anyone who can load the page then has the key. */
export function presetGraphiql(key: string): void {
  demoKey = key;
  rendered = undefined;
}

let rendered: Promise<{ html: string; gzipped: Buffer<ArrayBuffer> }> | undefined;

/** It is 9 MB, so it is loaded and compressed only once somebody asks for it. */
async function render(): Promise<{ html: string; gzipped: Buffer<ArrayBuffer> }> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const [firstQuery, ...others] = await Promise.all(
    TABS.map((name) => readFile(packagePath(`graphql/examples/${name}.graphql`), 'utf8')),
  );
  const headers = JSON.stringify({ 'X-API-Key': demoKey ?? '' }, null, 2);
  const html = renderGraphiQL({
    title: 'Glacis',
    ...(demoKey
      ? {
          defaultTabs: [firstQuery, ...others].map((query = '') => ({ query, headers })),
          defaultEditorToolsVisibility: false,
        }
      : { defaultQuery: `${INSTRUCTIONS}\n\n${firstQuery}`, defaultEditorToolsVisibility: 'headers' }),
    defaultHeaders: headers,
    // The key would otherwise be kept in the browser's storage.
    shouldPersistHeaders: false,
  });
  return { html, gzipped: await promisify(gzip)(html) };
}

export async function graphiqlPage(acceptEncoding = ''): Promise<Response> {
  const { html, gzipped } = await (rendered ??= render());
  const isCompressed = /\bgzip\b/.test(acceptEncoding);
  return new Response(isCompressed ? gzipped : html, {
    headers: {
      'Content-Type': 'text/html; charset=utf-8',
      'Content-Security-Policy': POLICY,
      Vary: 'Accept, Accept-Encoding',
      ...(isCompressed && { 'Content-Encoding': 'gzip' }),
    },
  });
}
