// Invented scanner output.
import { readFileSync } from 'node:fs';
import { projectPath } from './processes.js';

export const day = (number, time = '09:00:00') => `2026-03-${String(number).padStart(2, '0')}T${time}Z`;

export const readCase = (file) => readFileSync(projectPath(`test/cases/${file}`));

export function match(host, { info = {}, path = '/.git/config', ...fields } = {}) {
  return {
    'template-id': 'git-config',
    info: { name: 'Git config', severity: 'medium', tags: ['exposure'], ...info },
    type: 'http',
    host,
    url: `https://${host}`,
    'matched-at': `https://${host}${path}`,
    request: `GET ${path} HTTP/1.1\r\nHost: ${host}\r\n\r\n`,
    response: 'HTTP/1.1 200 OK\r\n\r\n[core]',
    timestamp: day(1),
    'matcher-status': true,
    ...fields,
  };
}

export function miss(host, fields = {}) {
  const response = 'HTTP/1.1 404 Not Found\r\n\r\n';
  return match(host, {
    'matched-at': undefined,
    'matcher-status': false,
    response,
    timestamp: day(8),
    ...fields,
  });
}

export function probe(host, fields = {}) {
  return {
    url: `https://${host}`,
    host,
    port: '443',
    scheme: 'https',
    status_code: 200,
    timestamp: day(1),
    ...fields,
  };
}

export const hosts = (count, prefix = 'h') =>
  Array.from({ length: count }, (_, index) => `${prefix}${String(index).padStart(4, '0')}.example.com`);

export const pluck = (rows, key) => rows.map((row) => row[key]);

/** A body that the test writes piece by piece. */
export function openUpload() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  return {
    body: readable,
    write: (text) => void writer.write(Buffer.from(text)).catch(() => {}),
    end: () => writer.close(),
  };
}
