// "Are we hit?", from real feeds' shapes and real scanners' names.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  evidenceFor,
  indexDetections,
  matchesOf,
} from '../../src/domain/vulnerabilities/product-matching.js';
import {
  byProduct,
  productOfCpeMatch,
  productsOfAffected,
} from '../../src/importers/feeds/affected-products.js';
import { compareVersions, describeRange, isWithin } from '../../src/importers/feeds/versions.js';
import { newTeam } from '../support/client.js';
import { holds } from '../support/properties.js';
import { pluck, readCase } from '../support/records.js';

test.each([
  [
    ['29a-nvd.json'],
    ['29b-services.xml', '29c-web.jsonl'],
    { 2901: ['ssh79'], 2902: ['ssh79'], 2903: ['header-only', 'ssl-111k'], 2905: ['nginx'], 2906: ['iis'] },
  ],
  [['30a-cve5.jsonl'], ['30b-web.jsonl'], { 3001: ['w22', 'w231'], 3002: ['w22'], 3003: ['w22', 'w231'] }],
  [['44a-nvd-version-na.json'], ['44b-web.jsonl'], { 4401: ['old'] }],
])('%s over %s', async (feeds, assets, expected) => {
  const team = await newTeam();
  for (const file of feeds) await team.rest('POST', '/v1/import/feed', readCase(file));
  for (const file of assets) await team.importAssets(readCase(file));
  const found = {};
  for (const number of Object.keys(expected)) {
    const { possiblyAffectedAssets } = await team.graphql(
      `{ vulnerability(id: "CVE-2099-${number}") { possiblyAffectedAssets { nodes { host } } } }`,
    );
    found[number] = pluck(possiblyAffectedAssets.nodes, 'host')
      .map((host) => host.split('.')[0])
      .toSorted();
  }
  expect(found).toEqual(expected);
});

test.each([
  ['Nginx:1.25.3', 'f5:nginx_open_source:*', { versionEndExcluding: '1.26.1' }, true],
  ['Nginx:1.25.3', 'f5:nginx_plus:*', {}, false],
  ['cpe:/a:igor_sysoev:nginx:1.25.3', 'f5:nginx:1.25.3', {}, true],
  ['OpenSSH:8.2p1 Ubuntu 4ubuntu0.5', 'openbsd:openssh:8.2:*', {}, true],
  ['OpenSSH:8.2p1', 'openbsd:openssh:*', { versionStartExcluding: '8.2' }, false],
  ['OpenSSH:9.3p1', 'openbsd:openssh:*', { versionEndExcluding: '9.3p2' }, true],
  ['OpenSSH:9.3p2', 'openbsd:openssh:9.3:p1', {}, false],
  ['OpenSSH:9.8', 'openbsd:openssh:*', { versionEndExcluding: '9.8p1' }, false],
  ['OpenSSH:8.5', 'openbsd:openssh:8.5:p1', {}, true],
  ['NTP:4.2.8p15', 'ntp:ntp:4.2.8:-', {}, false],
  ['OpenSSL:1.1.1k', 'openssl:openssl:1.1.1', {}, false],
  ['Apache/2.4.6 (CentOS) OpenSSL/1.0.2k-fips PHP/7.4.3', 'openssl:openssl:1.0.2k', {}, true],
  ['Apache/2.4.6 (CentOS) OpenSSL/1.0.2k-fips PHP/7.4.3', 'php:php:7.4.3', {}, true],
  ['Apache/2.4.6 (CentOS) OpenSSL/1.0.2k-fips PHP/7.4.3', 'php:php:2.4.6', {}, false],
  ['nginx/1.18.0 + Phusion Passenger(R) 6.0.8', 'phusion:passenger:*', {}, true],
  ['nginx, Apache', 'apache:http_server:2.4.6', {}, true],
  ['Apache Tomcat/9.0.1', 'apache:http_server:*', {}, false],
  ['Jetty(9.4.44.v20210927)', 'eclipse:jetty:*', { versionEndExcluding: '9.4.40' }, false],
  ['Jetty(9.4.44.v20210927)', 'eclipse:jetty:*', { versionEndExcluding: '9.4.47' }, true],
  ['Microsoft-IIS/7.5', 'microsoft:internet_information_server:7.5', {}, true],
  ['Exim smtpd:4.92', 'exim:exim:4.92', {}, true],
  ['Atlassian Jira:8.5.0', 'atlassian:jira_data_center:8.5.0', {}, true],
  ['Apache:2.4.62', 'apache:http_server:-', {}, false],
  ['Apache', 'apache:http_server:-', {}, true],
])('%s against %s %j is a hit: %s', (detected, name, bounds, isHit) => {
  const product = productOfCpeMatch({ vulnerable: true, criteria: `cpe:2.3:a:${name}:*:*`, ...bounds });
  expect(matchesOf([detected], evidenceFor([product], indexDetections([detected]))).length > 0).toBe(isHit);
});

const rangesOf = (...items) =>
  byProduct(productsOfAffected(items.map((item) => ({ product: 'Widget', ...item })))).flatMap(
    ({ versions }) => versions,
  );

test('commits are left out beside numbered versions', () => {
  const commits = {
    defaultStatus: 'unaffected',
    versions: [{ version: '1da177e4', lessThan: '9f2b0c11', status: 'affected', versionType: 'git' }],
  };
  const numbers = {
    defaultStatus: 'affected',
    versions: [
      { version: '0', lessThan: '5.4', status: 'unaffected' },
      { version: '6.1.9', lessThanOrEqual: '6.1.*', status: 'unaffected' },
      { version: '6.4', lessThanOrEqual: '*', status: 'unaffected' },
    ],
  };
  expect(rangesOf(commits).map(describeRange)).toEqual(['*']);
  expect(rangesOf(commits, numbers).map(describeRange)).toEqual(['>= 5.4, < 6.1.9', '>= 6.2, < 6.4']);
});

test("the ranges hold a version exactly if CVE JSON 5's algorithm calls it affected", () => {
  const version = fc.tuple(fc.integer({ min: 1, max: 3 }), fc.nat(2)).map((parts) => parts.join('.'));
  const status = fc.constantFrom('affected', 'unaffected', 'unknown');
  const changes = fc.uniqueArray(fc.record({ at: version, status }), {
    maxLength: 3,
    selector: ({ at }) => at,
  });
  const entry = fc.oneof(
    fc.record({ version, status }),
    fc.record({ version, status, changes, lessThanOrEqual: version }),
    fc
      .record({ version, status, changes, lessThan: fc.oneof(version, fc.constant('*')) })
      .filter((each) => each.version !== each.lessThan),
  );
  const statusOf = (wanted, versions, defaultStatus) => {
    const order = (other) => (other === '*' ? -1 : compareVersions(wanted, other));
    const holder = versions.find(
      ({ version: first, lessThan, lessThanOrEqual = first }) =>
        order(first) >= 0 && (lessThan ? order(lessThan) < 0 : order(lessThanOrEqual) <= 0),
    );
    const passed = holder?.changes
      ?.filter(({ at }) => order(at) >= 0)
      .toSorted((left, right) => compareVersions(left.at, right.at));
    return passed?.at(-1)?.status ?? holder?.status ?? defaultStatus;
  };
  return holds(
    fc.property(
      fc.array(entry, { minLength: 1, maxLength: 4 }),
      fc.option(status),
      version,
      fc.constantFrom('', '.5'),
      (versions, defaultStatus, start, patch) => {
        const isHeld = rangesOf({ versions, defaultStatus }).some((range) => isWithin(start + patch, range));
        expect(isHeld).toBe(statusOf(start + patch, versions, defaultStatus) === 'affected');
      },
    ),
    2000,
  );
});
