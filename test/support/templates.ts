// Invented templates, and archives of them.
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { stringify } from 'yaml';
import { ZipFile } from 'yazl';

export function template(id, info = {}, rest = {}) {
  const http = [{ path: ['{{BaseURL}}/.git/config'], matchers: [{ type: 'word', words: ['[core]'] }] }];
  return stringify({
    id,
    info: { name: `Check ${id}`, author: 'tester', severity: 'medium', ...info },
    http,
    ...rest,
  });
}

export async function tarGz(files) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, content);
  tar.finalize();
  return gzipSync(await buffer(tar));
}

export function zip(files) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files)) archive.addBuffer(Buffer.from(content), name);
  archive.end();
  return buffer(archive.outputStream);
}

export const uploadTemplates = (client, ...sources) =>
  client.rest('POST', '/v2/template/user/upload', {
    templates: sources.map((source) => (typeof source === 'string' ? { template: source } : source)),
  });

export const loadLibrary = async (operator, files) =>
  operator.rest('POST', '/v1/import/templates?scope=public', await tarGz(files));
