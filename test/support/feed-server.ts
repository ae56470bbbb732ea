import { once } from 'node:events';
import { createServer } from 'node:http';

/** A loopback stand-in for every feed. A test sets `routes`, and may queue `mishaps` that answer first. */
export async function serveFeeds() {
  const feeds = { routes: {}, mishaps: [], requests: [] };
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://feeds');
    feeds.requests.push({
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: request.headers,
    });
    const answer = feeds.mishaps.shift() ?? feeds.routes[url.pathname] ?? failing(404);
    answer(response, feeds.requests.at(-1));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base = `http://127.0.0.1:${Object(server.address()).port}`;
  return Object.assign(feeds, {
    settings: {
      GLACIS_FEED_PAUSE_MS: '1',
      // Whoever runs the tests may have a proxy.
      no_proxy: '*',
      GLACIS_KEV_URL: `${base}/kev.json`,
      GLACIS_EPSS_URL: `${base}/epss.csv.gz`,
      GLACIS_NVD_URL: `${base}/nvd`,
      GLACIS_CVE_LIST_URL: `${base}/list.tar.gz`,
      GLACIS_CVE_CHANGES_URL: `${base}/cves/deltaLog.json`,
      GLACIS_TEMPLATES_URL: `${base}/v10.1.2.tar.gz`,
    },
    close() {
      server.close().closeAllConnections();
    },
  });
}

export const failing =
  (status, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end();

export const breakingOff = (content) => (response) =>
  response
    .writeHead(200, { 'Content-Length': content.length + 100 })
    .write(content, () => response.destroy());

export const file =
  (content, etag = '"1"') =>
  (response, { headers }) =>
    headers['if-none-match'] === etag
      ? response.writeHead(304).end()
      : response.writeHead(200, { ETag: etag }).end(content);

/** Gives two records a page, whatever is asked for. */
export const nvdApi =
  (records) =>
  (response, { query }) => {
    const { lastModStartDate: from = '0', lastModEndDate: to = '9' } = query;
    const wanted = records.filter(({ cve }) => cve.lastModified >= from && cve.lastModified <= to);
    const start = Number(query.startIndex);
    response.end(
      JSON.stringify({ totalResults: wanted.length, vulnerabilities: wanted.slice(start, start + 2) }),
    );
  };
