import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
// Invented records, in the shape of each feed.
import { pack } from 'tar-stream';
import { toLines } from './client.js';

export const nvdRecord = (id, more = {}) => ({
  cve: {
    id,
    published: '2026-01-05T10:15:00.000',
    lastModified: '2026-01-06T10:15:00.000',
    vulnStatus: 'Analyzed',
    descriptions: [{ lang: 'en', value: `What NVD says of ${id}.` }],
    ...more,
  },
});

export const scored = (baseScore, vector = 'AV:N/AC:L') => ({
  metrics: {
    cvssMetricV31: [{ type: 'Primary', cvssData: { baseScore, vectorString: `CVSS:3.1/${vector}` } }],
  },
});

/** Each is `[vendor:product:version, bounds]`. */
export const affecting = (...products) => ({
  configurations: [
    {
      nodes: [
        {
          cpeMatch: products.map(([name, bounds]) => ({
            vulnerable: true,
            criteria: `cpe:2.3:a:${name}:*:*:*:*:*:*:*`,
            ...bounds,
          })),
        },
      ],
    },
  ],
});

export const nvdFile = (records, more = {}) =>
  JSON.stringify(
    { totalResults: records.length, format: 'NVD_CVE', vulnerabilities: records, ...more },
    null,
    1,
  );

export const cveRecord = (cveId, cna = {}, metadata = {}) => ({
  dataType: 'CVE_RECORD',
  cveMetadata: { cveId, state: 'PUBLISHED', dateUpdated: '2026-01-07T00:00:00Z', ...metadata },
  containers: {
    cna: { descriptions: [{ lang: 'en-US', value: `What its author says of ${cveId}.` }], ...cna },
  },
});

export const kevFile = (dateReleased, ids, more = {}) =>
  JSON.stringify({
    dateReleased,
    count: ids.length,
    vulnerabilities: ids.map((cveID) => ({
      cveID,
      vendorProject: 'Acme',
      product: 'Widget',
      vulnerabilityName: `What CISA calls ${cveID}`,
      requiredAction: 'Apply updates.',
      dateAdded: '2026-02-01',
      dueDate: '2026-02-22',
      knownRansomwareCampaignUse: 'Known',
      ...more,
    })),
  });

export const epssFile = (date, scores) =>
  toLines([
    `#model_version:v1,score_date:${date}T00:00:00+0000`,
    'cve,epss,percentile',
    ...Object.entries(scores).map(([id, score]) => `${id},${String(score)},0.5`),
  ]);

export async function tarOf(files) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) tar.entry({ name }, Buffer.from(String(content)));
  tar.finalize();
  return gzipSync(await buffer(tar));
}

export const importFeed = (client, content, filename = '') =>
  client.rest('POST', `/v1/import/feed?filename=${filename}`, toLines(content));

export const recordOf = async (client, id) => (await client.get(`/v2/vulnerability/${id}`)).data;
