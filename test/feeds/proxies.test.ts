import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { download } from '../../src/jobs/feed-download.js';
import { readSettings } from '../../src/server/settings.js';
import { file, serveFeeds } from '../support/feed-server.js';

/** It connects to nothing: it answers a plain request itself, and refuses a tunnel. */
async function startProxy() {
  const requests = [];
  const note = ({ method, url, headers }) => requests.push([method, url, headers['proxy-authorization']]);
  const server = createServer((request, response) => (note(request), response.end('by proxy')));
  server.on('connect', (request, socket) => (note(request), socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, address: `127.0.0.1:${server.address().port}` };
}

async function setUp() {
  const [feeds, proxy] = [await serveFeeds(), await startProxy()];
  onTestFinished(() => feeds.close());
  feeds.routes['/kev.json'] = file('direct');
  function fetchWith(env) {
    const settings = readSettings({ ...feeds.settings, no_proxy: '', ...env }).feeds;
    const run = { settings, signal: new AbortController().signal };
    return download(run, settings.addresses.KEV, {}, ({ content }) => text(content));
  }
  return { url: feeds.settings.GLACIS_KEV_URL, proxy, fetchWith };
}

test('a feed goes through the proxy that either spelling names, unless NO_PROXY names its host', async () => {
  const { url, proxy, fetchWith } = await setUp();
  expect(await fetchWith({})).toBe('direct');
  expect(await fetchWith({ HTTP_PROXY: proxy.address, NO_PROXY: 'example.com, 127.0.0.1' })).toBe('direct');
  expect(await fetchWith({ HTTPS_PROXY: proxy.address })).toBe('direct');
  expect(await fetchWith({ HTTP_PROXY: proxy.address })).toBe('by proxy');
  expect(await fetchWith({ http_proxy: `http://user:a%2Fb@${proxy.address}` })).toBe('by proxy');
  expect(proxy.requests).toEqual([
    ['GET', url, undefined],
    ['GET', url, `Basic ${btoa('user:a/b')}`],
  ]);
});

test('an https feed asks for a tunnel, and no failure quotes the password', async () => {
  const { url, proxy, fetchWith } = await setUp();
  const secure = { GLACIS_KEV_URL: url.replace('http:', 'https:') };
  await expect(fetchWith({ ...secure, HTTPS_PROXY: `http://user:secret@${proxy.address}` })).rejects.toThrow(
    /^GLACIS_KEV_URL cannot be reached \(the proxy answered 403\).$/,
  );
  expect(proxy.requests[0]).toEqual(['CONNECT', new URL(url).host, `Basic ${btoa('user:secret')}`]);
  await expect(fetchWith({ ...secure, HTTPS_PROXY: `ftp://user:secret@${proxy.address}` })).rejects.toThrow(
    /^HTTPS_PROXY must look like http:\/\/proxy.example.com:3128.$/,
  );
});
