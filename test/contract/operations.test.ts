// Calls each of the 20 operations that existing clients use, on a filled instance, and checks every field and type.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startPracticeSite } from '../../src/server/practice-site.js';
import { createClient } from '../support/client.js';
import { fillForContract } from '../support/contract-data.js';
import { serveInProcess } from '../support/in-process.js';
import { base64 } from '../support/practice.js';
import { projectPath } from '../support/processes.js';

const SHAPES = JSON.parse(readFileSync(projectPath('test/contract/shapes.json'), 'utf8'));

const IS = {
  string: (value) => typeof value === 'string',
  integer: Number.isInteger,
  number: Number.isFinite,
  boolean: (value) => typeof value === 'boolean',
  object: (value) => value?.constructor === Object,
  time: (value) => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(value),
};

/** Every value must have the shape's type, and every field must occur in at least one value, unless it ends in `?`. */
function faultsOf(values, shape, path) {
  if (values.length === 0) return [`${path} never occurs`];
  if (Array.isArray(shape))
    return values.every(Array.isArray)
      ? faultsOf(values.flat(), shape[0], `${path}[]`)
      : [`${path} is no list`];
  if (typeof shape === 'string') {
    if (shape in SHAPES) return faultsOf(values, SHAPES[shape], path);
    return values.every(IS[shape]) ? [] : [`${path} is no ${shape}`];
  }
  return Object.entries(shape).flatMap(([key, fieldShape]) => {
    if (key === '...') return faultsOf(values, fieldShape, path);
    const name = key.replace('?', '');
    const present = values.filter((value) => name in value).map((value) => value[name]);
    return key.endsWith('?') && present.flat().length === 0
      ? []
      : faultsOf(present, fieldShape, `${path}.${name}`);
  });
}

let server, site, client, ids;

beforeAll(async () => {
  [server, site] = [await serveInProcess({}, { runsJobs: true }), await startPracticeSite()];
  client = createClient(server);
  ids = await fillForContract(client, site.url);
});

afterAll(() => Promise.all([server.close(), site.close()]));

const get = (path) => client.get(path);
const message = { message: 'string' };
const page = (item) => ({ '...': 'Page', data: [item] });
const results = { ...page('ScanResult'), stats: { total: 'integer' }, filters: 'object' };
const search = { results: ['Template'], total: 'integer', count: 'integer', facets: 'Facets' };
const GROUPINGS =
  'host port ip cname technologies status_code content_length title webserver favicon domain labels'.split(
    ' ',
  );

test.each([
  [
    1,
    () => client.rest('POST', `/v1/scans/${ids.finding}/retest`, {}),
    { ...message, results: { '...': 'Result', id: 'string', event: 'RetestEvent' } },
  ],
  [
    2,
    () =>
      client.rest('PATCH', `/v1/asset/enumerate/group/${ids.group}?update_type=append`, {
        name: 'Renamed',
        filters: { port: '443' },
      }),
    message,
  ],
  [3, () => get('/v1/scans/results?asset_metadata=true'), results],
  [4, () => get(`/v1/retest/${ids.finding}`), { ...message, results: 'RetestResult' }],
  [5, () => get('/v2/template/search'), { ...search, ...message }],
  [6, () => get('/v1/leaks/stats/email?email=staff@example.com'), 'LeakStatistics'],
  [
    7,
    () => get('/v1/leaks/domain?search=example'),
    {
      data: ['Leak'],
      total_leaks: 'integer',
      filtered: 'boolean',
      search_query: 'string',
      total_pages: 'integer',
      current_page: 'integer',
    },
  ],
  [
    8,
    () => get('/v1/enumeration/schedule'),
    { ...message, schedules: [{ '...': 'Schedule', enumeration_id: 'string' }] },
  ],
  [9, () => get('/v1/scans/schedule'), { ...message, schedules: [{ '...': 'Schedule', scan_id: 'string' }] }],
  [10, () => get(`/v1/scans/result/${ids.scan}?asset_metadata=true`), results],
  [
    11,
    () =>
      client.rest('POST', '/v1/retest', {
        vuln_id: ids.finding,
        target: site.url,
        template_encoded: base64(ids.source),
      }),
    { ...message, results: 'RetestResult' },
  ],
  [12, () => get('/v2/vulnerability/CVE-2099-0001'), { data: 'Vulnerability' }],
  [
    13,
    () => client.rest('POST', '/v2/template/user/upload', { templates: [ids.upload] }),
    {
      insert_errors: 'integer',
      total_files: 'integer',
      not_templates: 'integer',
      inserted: 'integer',
      invalid_templates: 'integer',
      templates: ['Template'],
    },
  ],
  [14, () => get('/v1/template/leaderboard/glacis'), search],
  [
    15,
    () => get(`/v1/template/share/${ids.share}`),
    {
      ...message,
      result: {
        '...': 'Template',
        ttl: 'string',
        share_type: 'string',
        users_email: ['string'],
        'organizations?': ['string'],
      },
    },
  ],
  [16, () => get('/v1/template/public/practice-debug-page'), { ...message, data: 'Template' }],
  [
    17,
    () => client.rest('DELETE', '/v1/asset', { filters: { host: 'spare.example.com' } }),
    { ...message, asset_count: 'integer' },
  ],
  [18, () => get('/v1/asset/enumerate/contents'), page('Asset')],
  [19, () => client.rest('PATCH', '/v1/user/tunnels', { id: ids.tunnel, name: 'Renamed' }), message],
  [
    20,
    () =>
      Promise.all(
        GROUPINGS.map((by) => get(`/v1/asset/enumerate/${ids.enumeration}/filters?group_by=${by}`)),
      ),
    page('Bucket'),
  ],
])('operation %i', async (_number, call, shape) => {
  expect(faultsOf([await call()].flat(), shape, 'answer')).toEqual([]);
});
