import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { leakImporter } from '../../src/importers/leaks/leak-importer.js';
import { readLogDate } from '../../src/importers/leaks/log-date.js';
import { cuts, entriesOf, holds } from '../support/properties.js';

const SECRET = 'Zq9secretZq9';
const read = async (content, places = []) =>
  (await entriesOf(leakImporter(), content, places)).map((entry) => entry.record ?? entry);
const readOne = async (record) => (await read(JSON.stringify({ username: 'ana@example.com', ...record })))[0];

const HEADER = 'url,username,password,os,log_date,country';
const ROW = `https://app.example.com/login,ana@example.com,${SECRET},Windows 11,2026-03-25,PT`;
const RECORD = {
  url: 'https://app.example.com/login',
  urlHost: 'app.example.com',
  urlPort: 443,
  username: 'ana@example.com',
  loginDomain: 'example.com',
  hasPassword: true,
  os: 'Windows 11',
  loggedAt: new Date('2026-03-25T00:00:00Z'),
  country: 'PT',
  isFixed: false,
};
const CLEAN = `${HEADER}\n${ROW}\n`;

test.each([
  ['clean', CLEAN],
  [
    'with semicolons, a BOM and CRLF',
    `\uFEFFsep=;\r\n${CLEAN.replaceAll(',', ';').replaceAll('\n', '\r\n')}`,
  ],
  ['with tabs and an empty first column', `,${HEADER}\n,${ROW}`.replaceAll(',', '\t')],
  ['with a title and empty rows', `Exposed accounts,,\n\n${HEADER}\n,,,,,\n${ROW}\n\n`],
  ['with other headings', `Target URL,E-Mail,Password_Plaintext,User OS,Infected Time,COUNTRY\n${ROW}`],
  ['quoted and padded', CLEAN.replaceAll(/[^,\n]+/g, ' "$&" ')],
  ['with a trailing delimiter', `${HEADER}\n${ROW},`],
  ['without its empty last cells', `${HEADER},source,notes\n${ROW}`],
  ['with a line break in a cell', CLEAN.replace('Windows 11', '"Windows\n11"')],
  ['with its header again', `${CLEAN}${HEADER}\n`],
  ['with a note over several lines', `${HEADER},notes\n${ROW},"called her\n\nand, ""again"""\n`],
])('a CSV file %s gives the same record', async (_how, content) => {
  expect(await read(content)).toEqual([RECORD]);
});

test("other providers' spellings are read, and an address is preferred to a user name", async () => {
  const record = await readOne({
    username: 'ana1',
    email: 'Ana@Example.COM',
    target_url: 'App.Example.com:8443/login',
    infected_machine_id: 'HW-1',
    infected_path: 'C:\\a.exe',
    user_hostname: 'LAPTOP',
    ip_addresses: ['192.0.2.1', '192.0.2.2'],
  });
  expect(record).toMatchObject({
    username: 'ana@example.com',
    url: 'app.example.com:8443/login',
    urlPort: 8443,
    hardwareId: 'HW-1',
    malwarePath: 'C:\\a.exe',
    hostname: 'LAPTOP',
    deviceIp: '192.0.2.1',
    hasPassword: false,
  });
});

test('JSON Lines are read after a comment', async () => {
  expect(await read('# exported\n{"email": "ana@example.com"}')).toMatchObject([
    { type: 'rejected', line: 1 },
    { username: 'ana@example.com' },
  ]);
});

describe('dates', () => {
  test.each([
    ['2026-3-25', '2026-03-25T00:00:00'],
    ['25/03/2026 14:05', '2026-03-25T14:05:00'],
    ['25.03.2026', '2026-03-25T00:00:00'],
    ['3/25/26 2:05:09 PM', '2026-03-25T14:05:09'],
    ['03/03/2026 12:10 am', '2026-03-03T00:10:00'],
    ['2-Mar-26', '2026-03-02T00:00:00'],
    ['March 2nd, 2026', '2026-03-02T00:00:00'],
    ['Mon, 02 Mar 2026 09:00:00 +0100', '2026-03-02T08:00:00'],
    ['20260302', '2026-03-02T00:00:00'],
    ['1772442000', '2026-03-02T09:00:00'],
    ['46083.375', '2026-03-02T09:00:00'],
  ])('%s is %s', (text, time) => {
    expect(readLogDate(text).toISOString()).toBe(`${time}.000Z`);
  });

  test.each(['02/03/2026', '2.3.2026 10:00', '25/03/26'])('%s is not guessed at', (text) => {
    expect(() => readLogDate(text)).toThrow('--date-order');
  });

  test.each(['30/02/2026', '2026-13-01', 'yesterday', '03/25/2026'])('%s is no day-first date', (text) => {
    expect(() => readLogDate(text, 'DAY_FIRST')).toThrow('the log date is not like');
  });

  test('any day reads back in the order that it was written in', () =>
    holds(
      fc.property(fc.integer({ min: 11_000, max: 30_000 }), (days) => {
        const date = new Date(days * 86_400_000);
        const [day, month, year] = [date.getUTCDate(), date.getUTCMonth() + 1, date.getUTCFullYear()];
        expect(readLogDate(`${day}/${month}/${year}`, 'DAY_FIRST')).toEqual(date);
        expect(readLogDate(`${month}/${day}/${year}`, 'MONTH_FIRST')).toEqual(date);
      }),
    ));
});

describe('passwords', () => {
  test.each([
    [`https://ana:${SECRET}@app.example.com/login`, 'https://app.example.com/login'],
    [`https://ana:a/b#${SECRET}@app.example.com/login`, 'https://app.example.com/login'],
    [`ana:${SECRET}@app.example.com/login`, 'app.example.com/login'],
    [`https://app.example.com:443/login?pw=${SECRET}#${SECRET}`, 'https://app.example.com/login'],
    [`https://app.example.com/login;pw=${SECRET}`, 'https://app.example.com/login'],
    [`https://app.example.com/login:ana:${SECRET}`, 'https://app.example.com/login'],
    [`android://a/${SECRET}==@com.example.app/`, 'android://com.example.app/'],
  ])('%s is kept as %s', async (url, kept) => {
    expect((await readOne({ url })).url).toBe(kept);
  });

  test("a record's own password is taken out of its other fields", async () => {
    const record = await readOne({
      username: `ana@example.com:${SECRET}`,
      password: SECRET,
      url: `https://app.example.com/as/${SECRET}`,
      source: `list with ${SECRET}`,
    });
    expect(record).toMatchObject({
      username: 'ana@example.com',
      url: 'https://app.example.com/',
      source: undefined,
    });
  });

  test('a stray quote costs its own row and no other', async () => {
    const rows = [ROW.replace(SECRET, `"${SECRET}`), ROW, ROW.replace(SECRET, `${SECRET}"`)];
    expect(await read([HEADER, ...rows].join('\n'))).toMatchObject([
      { type: 'rejected', line: 2 },
      RECORD,
      RECORD,
    ]);
  });

  const passwords = fc
    .array(fc.constantFrom(SECRET, ',', ';', '"', ' ', ':', '@', '\n', '\\', 'é'), { maxLength: 6 })
    .map((pieces) => SECRET + pieces.join(''));

  test('no password comes out of a file that does not quote it, or that has lost a cell', () =>
    holds(
      fc.asyncProperty(fc.array(fc.tuple(passwords, fc.nat(8))), cuts, async (rows, places) => {
        // One fault a row: with a cell lost and another gained, it would look like a sound one.
        const lines = rows.map(([password, lost]) =>
          [
            'https://app.example.com/',
            'ana@example.com',
            lost > 1 ? password : SECRET,
            'Windows',
            '2026-03-25',
            '',
          ]
            .filter((_cell, place) => place !== lost || place > 1)
            .join(','),
        );
        const entries = await read([HEADER, ...lines].join('\n'), places);
        expect(JSON.stringify(entries).toLowerCase()).not.toContain(SECRET.toLowerCase());
      }),
    ));

  test('a quoted password of any kind changes nothing, wherever the stream is cut', () =>
    holds(
      fc.asyncProperty(fc.array(fc.string({ unit: 'grapheme' })), cuts, async (texts, places) => {
        const rows = texts.map((text) =>
          ROW.replace(SECRET, () => `"${SECRET}${text.replaceAll('"', '""')}"`),
        );
        expect(await read([HEADER, ...rows].join('\n'), places)).toEqual(texts.map(() => RECORD));
      }),
    ));
});
