import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { productsOfAffected } from '../../src/importers/feeds/affected-products.js';
import { parseCpe } from '../../src/importers/feeds/cpe.js';
import { feedImporter } from '../../src/importers/feeds/feed-importer.js';
import { compareVersions, describeRange, isWithin } from '../../src/importers/feeds/versions.js';
import { cveRecord, kevFile, nvdFile, nvdRecord, scored, tarOf } from '../support/feed-records.js';
import { cuts, entriesOf, holds } from '../support/properties.js';

const read = (content, name = '', places = []) => entriesOf(feedImporter(name), content, places);
const recordsOf = async (...args) =>
  (await read(args[0], args[1], args[2])).map((entry) => entry.record ?? entry);

describe('EPSS', () => {
  const DATE = '#model_version:v1,score_date:2026-03-02T00:00:00+0000';
  const expected = [
    {
      feed: 'EPSS',
      id: 'CVE-2099-0001',
      datedAt: '2026-03-02T00:00:00.000Z',
      score: 0.00005,
      percentile: 0.25,
    },
  ];

  test.each([
    ['as published', `${DATE}\ncve,epss,percentile\nCVE-2099-0001,5e-05,0.25\n`],
    ['gzipped', gzipSync(`${DATE}\ncve,epss,percentile\nCVE-2099-0001,5e-05,0.25`)],
    [
      'with semicolons and decimal commas',
      `${DATE.replace(',', ';')};\r\nCVE;EPSS;Percentile\r\nCVE-2099-0001;0,00005;0,25\r\n;;\r\n`,
    ],
    ['with tabs and a BOM', `\uFEFF${DATE}\ncve\tepss\tpercentile\ncve-2099-0001\t0.00005\t0.25\n`],
    [
      'with a title, quotes and percentages',
      `Our EPSS export\n\n"${DATE}"\n"Percentile","CVE ID","EPSS"\n\n"25%","CVE-2099-0001","0.005%"\n`,
    ],
  ])('%s', async (_form, content) => {
    expect(await recordsOf(content)).toEqual(expected);
  });

  test('a file without a date takes the one in its name, or says that it has none', async () => {
    const content = 'cve,epss\nCVE-2099-0001,0.5\n';
    expect(await recordsOf(content, 'epss_scores-2021-04-14.csv')).toMatchObject([
      { datedAt: '2021-04-14T00:00:00.000Z' },
    ]);
    expect(await recordsOf(content)).toMatchObject([
      { message: expect.stringContaining('no score_date') },
      { score: 0.5 },
    ]);
  });

  test('a bad row is rejected by line, with its cause', async () => {
    const rows = [
      'CVE-2099-0001,65,0.5',
      'nonsense,0.1,0.1',
      'CVE-2099-0002,0,5,0,9',
      'CVE-2099-0003,0.1,0.1',
    ];
    expect(await recordsOf([DATE, 'cve,epss,percentile', ...rows].join('\n'))).toMatchObject([
      { line: 3, reason: 'the score "65" is not a number from 0 to 1' },
      { line: 4, reason: expect.stringContaining('not a CVE id') },
      { line: 5, reason: 'the row has more cells than the header' },
      { id: 'CVE-2099-0003' },
    ]);
  });
});

describe('JSON feeds', () => {
  const records = [
    nvdRecord('CVE-2099-0001', scored(9.8)),
    nvdRecord('CVE-2099-0002', { descriptions: [{ value: 'é "]}' }] }),
  ];

  test('NVD reads alike however it is laid out or cut into chunks', async () => {
    const expected = await recordsOf(nvdFile(records));
    expect(expected).toMatchObject([
      { facts: { cvss: { vector: '3.1/AV:N/AC:L', severity: 'CRITICAL' } } },
      { facts: { description: 'é "]}' } },
    ]);
    const forms = [
      nvdFile(records, { version: '2.0' }),
      JSON.stringify({ vulnerabilities: records, totalResults: 2 }),
      JSON.stringify({ extra: [{}], vulnerabilities: records }, null, 1).replaceAll('\n', '\r'),
      JSON.stringify({ extra: [{}], vulnerabilities: records }),
      records.map((record) => nvdFile([record])).join('\n'),
      records.map((record) => JSON.stringify(record)).join('\r\n'),
      JSON.stringify(records.map(({ cve }) => cve)),
    ];
    await holds(
      fc.asyncProperty(fc.constantFrom(...forms), cuts, async (form, places) => {
        expect(await recordsOf(form, '', places)).toEqual(expected);
      }),
    );
  });

  test('a cut-off NVD file keeps its whole records, and says so', async () => {
    expect(await recordsOf(nvdFile(records).slice(0, -40))).toMatchObject([
      { id: 'CVE-2099-0001' },
      { type: 'rejected', reason: expect.stringContaining('item 2: not valid JSON') },
      { type: 'warning' },
    ]);
  });

  test('an ambiguous date is left out with a warning, and its record is kept', async () => {
    expect(await recordsOf(nvdFile([nvdRecord('CVE-2099-0001', { published: '05/01/2026' })]))).toMatchObject(
      [
        { id: 'CVE-2099-0001', facts: { publishedAt: undefined } },
        { message: expect.stringContaining('published "05/01/2026"') },
      ],
    );
  });

  test('no cut-off KEV catalogue yields a record', async () => {
    const whole = JSON.stringify(
      JSON.parse(kevFile('2026-03-02', ['CVE-2099-0001', 'CVE-2099-0002'])),
      null,
      1,
    );
    for (let length = 1; length < whole.length; length += 1) {
      expect((await read(whole.slice(0, length))).map(({ type }) => type)).toEqual(['rejected']);
    }
  });

  test('a value of any kind in any field spoils at most its own record', async () => {
    const keys = [
      'metrics',
      'weaknesses',
      'references',
      'configurations',
      'affected',
      'descriptions',
      'published',
      'vulnStatus',
      'problemTypes',
      'impacts',
    ];
    await holds(
      fc.asyncProperty(fc.dictionary(fc.constantFrom(...keys), fc.jsonValue()), async (odd) => {
        const content = JSON.stringify([nvdRecord('CVE-2099-0001', odd), cveRecord('CVE-2099-0002', odd)]);
        const entries = (await recordsOf(content)).filter(({ type }) => type !== 'warning');
        expect(entries).toMatchObject([{ id: 'CVE-2099-0001' }, { id: 'CVE-2099-0002' }]);
      }),
    );
  });

  test('an archive may mix feeds, and a rejection names its file', async () => {
    const archive = await tarOf({
      'list/README.md': 'Not a feed.',
      'list/cves/delta.json': '{}',
      'list/cves/CVE-2099-0001.json': JSON.stringify(cveRecord('CVE-2099-0001')),
      'list/broken.json': '{"cveMetadata": ',
      'nvd.json': nvdFile(records.slice(1)),
    });
    expect(await recordsOf(archive, 'all.tar.gz')).toMatchObject([
      { type: 'skipped' },
      { feed: 'CVE_LIST' },
      { type: 'rejected', file: 'list/broken.json', line: 1 },
      { feed: 'NVD' },
    ]);
  });
});

test.each([
  [{ version: '1.2.3' }, ['= 1.2.3']],
  [{ version: '>= 1.0, < 1.4' }, ['>= 1.0, < 1.4']],
  [{ version: '1.0 through 1.4' }, ['>= 1.0, <= 1.4']],
  [{ version: 'prior to 1.4' }, ['< 1.4']],
  [{ version: '3.1', lessThanOrEqual: '3.1' }, ['= 3.1']],
  [{ version: '2.4.x' }, ['>= 2.4, < 2.5']],
  [{ version: 'before the spring release' }, ['*']],
  [{ version: 'unspecified', lessThanOrEqual: '3.1' }, ['<= 3.1']],
  [{ version: '3.1', lessThan: '3.1' }, ['< 3.1']],
  [
    {
      version: '2.0',
      lessThan: '*',
      changes: [
        { at: '2.3', status: 'unaffected' },
        { at: '2.4', status: 'affected' },
      ],
    },
    ['>= 2.0, < 2.3', '>= 2.4'],
  ],
])("a CVE record's versions %j are %j", (entry, ranges) => {
  const [product] = productsOfAffected([{ product: 'Widget', versions: [{ status: 'affected', ...entry }] }]);
  expect(product.versions.map(describeRange)).toEqual(ranges);
});

describe('CPE names', () => {
  const part = fc.stringMatching(/^[a-z0-9][a-z0-9:\\*._+-]{0,8}$/);

  test('any vendor, product and version survive escaping, in both forms', async () => {
    await holds(
      fc.property(part, part, part, (vendor, product, version) => {
        const spell = (escape) =>
          [vendor, product, version].map((each) => each.replaceAll(/[:\\*+]/g, escape)).join(':');
        expect(parseCpe(`cpe:2.3:a:${spell((sign) => `\\${sign}`)}:*:*`)).toEqual({
          vendor,
          product,
          version,
        });
        expect(parseCpe(`cpe:/a:${spell((sign) => `%${sign.charCodeAt(0).toString(16)}`)}`)).toEqual({
          vendor,
          product,
          version,
        });
      }),
    );
  });

  test('an update joins the version, and a name needs a product', () => {
    expect(parseCpe('cpe:2.3:a:apache:log4j:2.0:beta9:*')?.version).toBe('2.0-beta9');
    expect(['cpe:2.3:a:apache:*', 'cpe:', 'Apache:2.4'].map(parseCpe)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });
});

describe('versions', () => {
  test('rise as people expect', () => {
    const rising = [
      '1.1.1',
      '1.1.1a',
      '1.1.1z',
      '1.1.1za',
      '1.9',
      '1.10-beta9',
      '1.10-beta10',
      '1.10.0.M4',
      '1.10-rc1',
      '1.10',
      '1.10p1',
      '1.10.1',
      '10',
    ];
    expect(rising.toReversed().toSorted(compareVersions)).toEqual(rising);
    for (const same of ['1.18', 'v1.18.0', '1.18.0-0ubuntu1.4', '1.18.0+build7', '1.18.0.RELEASE']) {
      expect(compareVersions(same, '1.18.0'), same).toBe(0);
    }
  });

  test('are totally ordered, and a bound splits them in two', async () => {
    const version = fc.oneof(
      fc.stringMatching(/^[0-2](\.[0-2]){0,2}([.-]?(a|b|rc|p|k)[0-2]?)?$/),
      fc.string(),
    );
    await holds(
      fc.property(fc.array(version, { minLength: 3, maxLength: 3 }), (versions) => {
        const [low, middle, high] = versions.toSorted(compareVersions);
        expect(compareVersions(low, high) + compareVersions(high, low)).toBe(0);
        expect(compareVersions(low, high)).toBeLessThanOrEqual(0);
        expect(isWithin(middle, { atLeast: low, atMost: high })).toBe(true);
        expect(isWithin(middle, { below: '1.1' })).not.toBe(isWithin(middle, { atLeast: '1.1' }));
      }),
      2000,
    );
  });
});
