import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { packagePath } from '../primitives/package-files.js';
import { askForKeyFirst } from './graphiql-key-form.js';

// The page holds all of its code, and may fetch from nowhere but this server.
const POLICY = [
  "default-src 'self' data: blob:",
  "script-src 'unsafe-inline' blob:",
  "style-src 'unsafe-inline'",
  "frame-ancestors 'none'",
].join('; ');

/** Files of graphql/examples. */
const TABS = [
  'assets-with-open-critical-findings',
  'fix-list',
  'assets-with-leaks-and-findings',
  'changes-since-monday',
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
  const queries = await Promise.all(
    TABS.map((name) => readFile(packagePath(`graphql/examples/${name}.graphql`), 'utf8')),
  );
  const page = renderGraphiQL({
    title: 'Glacis',
    defaultTabs: queries.map((query) => ({ query })),
    defaultEditorToolsVisibility: false,
    // A key typed into the Headers pane would otherwise be kept in the browser's storage.
    shouldPersistHeaders: false,
    ...(demoKey && { presetKey: demoKey }),
  });
  const html = askForKeyFirst(page);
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
