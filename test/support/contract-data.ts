import { parse, stringify } from 'yaml';
import { toLines } from './client.js';
import { base64, PRACTICE_TEMPLATE, practiceMatch } from './practice.js';
import { day } from './records.js';
import { loadLibrary, uploadTemplates } from './templates.js';

const CVE = 'CVE-2099-0001';
const CPE = 'cpe:2.3:a:example:wiki:*:*:*:*:*:*:*:*';
const VECTOR = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N';

const practice = parse(PRACTICE_TEMPLATE);
const info = {
  ...practice.info,
  impact: 'Anyone can look.',
  reference: ['https://example.com/advisory'],
  metadata: { vendor: 'example', product: 'wiki' },
  classification: {
    'cve-id': CVE,
    'cwe-id': 'CWE-200',
    cpe: CPE,
    'cvss-metrics': VECTOR,
    'cvss-score': 7.5,
    'epss-score': 0.2,
    'epss-percentile': 0.9,
  },
};
const source = stringify({
  id: practice.id,
  info,
  http: [
    { path: ['{{BaseURL}}/debug'], matchers: [{ name: 'console', type: 'word', words: ['debug console'] }] },
  ],
});

async function loadFeeds(client) {
  const cve = {
    id: CVE,
    sourceIdentifier: 'cna@example.com',
    published: '2026-01-05T10:00:00.000',
    lastModified: '2026-01-06T10:00:00.000',
    vulnStatus: 'Analyzed',
    descriptions: [{ lang: 'en', value: 'The wiki shows its console.' }],
    metrics: {
      cvssMetricV31: [
        {
          type: 'Primary',
          cvssData: { version: '3.1', vectorString: VECTOR, baseScore: 7.5, baseSeverity: 'HIGH' },
        },
      ],
    },
    weaknesses: [{ description: [{ lang: 'en', value: 'CWE-200' }] }],
    references: [
      { url: 'https://example.com/advisory', source: 'cna@example.com', tags: ['Exploit', 'Patch'] },
    ],
    configurations: [{ nodes: [{ cpeMatch: [{ vulnerable: true, criteria: CPE }] }] }],
  };
  const entry = {
    cveID: CVE,
    vendorProject: 'Example',
    product: 'Wiki',
    vulnerabilityName: 'Wiki console',
    dateAdded: '2026-01-07',
    dueDate: '2026-01-28',
    knownRansomwareCampaignUse: 'Known',
  };
  const hosts = { max_hosts: 9, min_hosts: 3 };
  const engine = { ...hosts, queries: ['title:wiki'] };
  const supplement = {
    cve_id: CVE,
    is_vkev: true,
    is_oss: true,
    ntps: 50,
    bounty_platform: { delta_rank: 1, delta_reports: 2, rank: 3, reports: 4 },
    exposure: {
      ...hosts,
      values: [{ id: 'wiki', ...hosts, search_engine_a: engine, search_engine_b: engine }],
    },
  };
  for (const file of [
    JSON.stringify({ format: 'NVD_CVE', vulnerabilities: [{ cve }] }),
    JSON.stringify({ catalogVersion: '1', dateReleased: day(1), count: 1, vulnerabilities: [entry] }),
    `cve,epss,percentile\n${CVE},0.2,0.9\n`,
    toLines([supplement]),
  ]) {
    await client.rest('POST', '/v1/import/feed', file);
  }
}

function assetRecords(siteUrl) {
  const details = {
    categories: ['Wikis'],
    description: 'A wiki.',
    website: 'https://example.com',
    cpe: CPE,
    icon: 'wiki.svg',
  };
  const tls = {
    serial: '01',
    subject_cn: 'site',
    subject_an: ['site'],
    subject_org: ['Example'],
    issuer_org: ['Example'],
    not_before: day(1),
    not_after: day(28),
  };
  const site = {
    url: siteUrl,
    a: ['127.0.0.1'],
    cname: ['edge.example.com'],
    status_code: 200,
    chain_status_codes: [301, 200],
    content_length: 5,
    title: 'Site',
    webserver: 'practice',
    method: 'GET',
    location: '/',
    body: 'Hello',
    tech: ['Wiki:1.0'],
    technology_details: { Wiki: details },
    favicon: '1',
    favicon_body: 'AAAB',
    screenshot_path: 'site.png',
    cdn_name: 'cdn',
    tls,
    asn: { as_number: 'AS64496', as_name: 'example', as_country: 'NL', as_range: ['192.0.2.0/24'] },
  };
  return [site, { host: 'www.example.com', input: 'example.com', source: 'crtsh' }, 'spare.example.com'];
}

/** Invented data that gives every documented field a value. Only the practice site is ever contacted. */
export async function fillForContract(client, siteUrl) {
  await client.graphql('mutation { scopeAdd(entries: ["127.0.0.1", "example.com"]) { scope { value } } }');
  await loadFeeds(client);
  await loadLibrary(client, { 'nuclei-templates-1.0.0/http/exposures/practice-debug-page.yaml': source });
  const aiMeta = { model_used: 'none', prompt: 'none', is_prompt_by_human: true, is_template_by_human: true };
  const upload = {
    template: source.replace(practice.id, 'ours'),
    dir: 'http/exposures',
    filename: 'ours.yaml',
    ai_meta: aiMeta,
  };
  await uploadTemplates(client, upload);
  const share = await client.rest('POST', '/v1/template/share', {
    template_id: 'ours',
    share_type: 'users',
    emails: ['staff@example.com'],
    ttl: '1d',
  });

  const ticket = { id: '1', url: 'https://example.com/1' };
  const scan = await client.importFindings(
    [
      practiceMatch(siteUrl, {
        info,
        'template-encoded': base64(source),
        'template-path': 'http/exposures/practice-debug-page.yaml',
        'template-url': 'https://example.com/template',
        'matcher-name': 'console',
        'extractor-name': 'version',
        'extracted-results': ['1.0'],
        'matched-line': [1],
        'curl-command': 'curl',
        ip: '127.0.0.1',
        error: 'slow',
        issue_trackers: { jira: ticket, github: ticket, gitlab: ticket, linear: ticket, custom: ticket },
      }),
    ].map((record) => ({ ...record, path: '/' })),
  );
  const enumeration = await client.importAssets(assetRecords(siteUrl));
  await client.graphql(
    'mutation { findingsLabel(filter: {isLive: true}, labels: ["web"]) { changedCount } assetsLabel(filter: {isAddress: true}, labels: ["web"]) { changedCount } }',
  );

  const leak = {
    password: 'invented',
    url: 'https://www.example.com/login',
    device_ip: '192.0.2.1',
    host_username: 'user',
    os: 'Linux',
    malware_path: '/bad',
    country: 'NL',
    log_date: day(1),
    hardware_id: 'h1',
    hostname: 'laptop',
  };
  await client.rest(
    'POST',
    '/v1/import/leaks',
    toLines(['staff@example.com', 'customer@example.org'].map((username) => ({ ...leak, username }))),
  );

  // The schedules start so late that they never come due.
  const second = { scan: await client.importFindings([]), enumeration: await client.importAssets([]) };
  for (const [runs, timing] of [
    [
      { scan, enumeration },
      { scan_frequency: 'hourly', hourly_frequency: 6 },
    ],
    [second, { scan_frequency: 'custom', custom_weekdays: [1] }],
  ]) {
    await client.rest('POST', '/v1/scans/schedule', {
      scan_id: runs.scan.id,
      start_time: '2099-01-01T00:00:00Z',
      ...timing,
    });
    await client.rest('POST', '/v1/enumeration/schedule', {
      enumeration_id: runs.enumeration.id,
      start_time: '2099-01-01T00:00:00Z',
      ...timing,
    });
  }
  const group = await client.rest('POST', '/v1/asset/enumerate/group', {
    name: 'Web',
    filters: { labels: 'web' },
  });
  const { tunnel } = await client.graphql(
    'mutation { tunnelCreate(input: {name: "office", url: "socks5://127.0.0.1:9"}) { tunnel { id } } }',
  );
  const [finding] = await client.findings('id');
  return {
    finding: finding.id,
    scan: scan.id,
    enumeration: enumeration.id,
    group: group.id,
    tunnel: tunnel.id,
    share: share.result.template_id,
    source,
    upload,
  };
}
