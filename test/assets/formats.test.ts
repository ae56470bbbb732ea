// A file is read whole, or the message names the cause.
import { buffer } from 'node:stream/consumers';
import { beforeEach, describe, expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { newTeam } from '../support/client.js';
import { day, pluck, probe, readCase } from '../support/records.js';

let team;

beforeEach(async () => {
  team = await newTeam();
});

const names = async () =>
  pluck(await team.assets('name'), 'name').map((name) => name.replace('.example.com', ''));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const MASSCAN_ITEM =
  '{ "ip": "192.0.2.1", "timestamp": "1772355600", "ports": [ {"port": 22, "proto": "tcp", "status": "open"} ] }';

test.each([
  ['17: appended nmap runs', readCase('17a-appended.xml'), ['192.0.2.1:22', '192.0.2.2:80', '192.0.2.3:443']],
  ['18: masscan -oJ', readCase('18b-masscan.json'), ['192.0.2.18:22', '192.0.2.18:3389', '192.0.2.19:445']],
  ['masscan -oJ of old, without brackets', `${MASSCAN_ITEM},\n{finished: 1}\n`, ['192.0.2.1:22']],
  ['masscan -oJ with a last comma', `[\n${MASSCAN_ITEM},\n]\n`, ['192.0.2.1:22']],
  [
    'masscan -oD',
    '{"ip":"192.0.2.1","timestamp":"1772355600","port":22,"proto":"tcp","rec_type":"status","data":{"status":"open"}}',
    ['192.0.2.1:22'],
  ],
  [
    'masscan -oL',
    '#masscan\nopen tcp 22 192.0.2.1 1772355600\nbanner tcp 22 192.0.2.1 1772355601 ssh SSH-2.0-a b\nclosed tcp 23 192.0.2.1 1772355600\n# end\n',
    ['192.0.2.1:22'],
  ],
  ['20: UTF-16', readCase('20b-utf16-hosts.txt'), ['api', 'www']],
  ['big-endian UTF-16 JSON', utf16(JSON.stringify(probe('a.example.com'))).swap16(), ['a:443']],
  [
    '61: two URLs in a row',
    readCase('61-two-urls-in-a-row.csv'),
    ['four:443', 'one:443', 'three:443', 'two:443'],
  ],
  [
    'a URL and a host in a row',
    'https://a.example.com/x,b.example.com\nc.example.com\thttp://d.example.com',
    ['a:443', 'b', 'c', 'd:80'],
  ],
  ['a URL with delimiters of its own', 'https://a.example.com/x;jsessionid=1?ids=1,2', ['a:443']],
  ['two URLs in one quoted cell', '"https://a.example.com/x,y;https://b.example.com/"', ['a:443', 'b:443']],
  ['hosts with ports', 'a.example.com,8443\n"b.example.com";22;25', ['a:8443', 'b:22', 'b:25']],
  ['a heading with a colon', 'Hosts:\na.example.com', ['a']],
  ['a heading with a dot', 'host.name\na.example.com', ['a']],
  [
    'a table under a title',
    'Our hosts\n\nPort;Host name\n8443;a.example.com\n;b.example.com\n',
    ['a:8443', 'b'],
  ],
  [
    'a table with two columns of hosts',
    'URL,Backup URL\nhttps://a.example.com,https://b.example.com',
    ['a:443', 'b:443'],
  ],
  ['a table of names and addresses', 'host\tip\na.example.com\t192.0.2.1\n\t192.0.2.2', ['192.0.2.2', 'a']],
])('reads %s', async (_what, content, expected) => {
  expect(await team.importAssets(content)).toMatchObject({ rejected: [] });
  expect(await names()).toEqual(expected);
  expect(await team.importAssets(content)).toMatchObject({ created: 0, updated: 0 });
});

test('a run that was cut off costs the next run nothing', async () => {
  const whole = readCase('17a-appended.xml').toString();
  const receipt = await team.importAssets(
    whole.slice(0, whole.indexOf('portid="22"') + 9) + whole.slice(whole.lastIndexOf('<?xml')),
  );
  expect(receipt).toMatchObject({
    rejected: [{ reason: 'the host is cut off' }],
    warning: expect.stringContaining('cut off'),
  });
  expect(await names()).toEqual(['192.0.2.2:80', '192.0.2.3:443']);
});

test('a cell or a column that is not read is named', async () => {
  expect(
    await team.importAssets('a.example.com\nb.example.com,Payments\nhttps://c.example.com/,Payments'),
  ).toMatchObject({ rejected: [2, 3].map((line) => ({ line, reason: expect.stringContaining('cell 2') })) });
  expect(await team.importAssets('host,owner\nb.example.com,Payments')).toMatchObject({
    created: 1,
    warning: 'These columns were not read: "owner".',
  });
});

test.each([
  [{ ip: '192.0.2.1', data: { ssh: {} } }],
  [{ host: 'a.example.com', port: 22, state: 'closed' }],
  [{ host: 'a.example.com', source: 'cmdb', ports: [22] }],
  [{ ip: '192.0.2.1', ports: [22] }],
  [{ url: 'https://a.example.com/x', status: 200, words: 3 }],
])('the unknown shape %j is refused', async (line) => {
  const { status, body } = await team.request('POST', '/v1/assets', JSON.stringify(line));
  expect([status, body.message]).toEqual([
    400,
    expect.stringContaining('no tool that Glacis reads writes the keys'),
  ]);
});

test('a zip is read file by file, and a rejection names its file', async () => {
  const zip = new ZipFile();
  const files = {
    'recon/nmap.xml': readCase('48a-port-open.xml'),
    'recon/hosts.txt': utf16('a.example.com\nnot a host\n'),
    'recon/old.txt': Buffer.from('bücher.example.com', 'latin1'),
    '__MACOSX/recon/._hosts.txt': Buffer.from([0, 5, 0xff]),
  };
  for (const [path, content] of Object.entries(files)) zip.addBuffer(content, path);
  zip.end();
  expect((await team.importAssets(await buffer(zip.outputStream))).rejected).toEqual([
    { file: 'recon/hosts.txt', line: 2, reason: '"not a host" is not one host or URL' },
    { file: 'recon/old.txt', line: 1, reason: expect.stringContaining('--encoding') },
  ]);
  expect(await names()).toEqual(['192.0.2.48:22', '192.0.2.48:445', 'a']);
});

test('bytes that are not UTF-8 are refused until their encoding is named', async () => {
  const input = Buffer.from(JSON.stringify(probe('a.example.com', { title: 'Caf\xe9 \x80' })), 'latin1');
  for (const content of [input, Buffer.from('a.example.com', 'utf16le')])
    expect(await team.cli(['import', 'assets'], { input: content })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--encoding'),
    });
  expect(await team.cli(['import', 'assets', '--encoding', 'klingon'], { input })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not an encoding'),
  });
  expect(await team.count('assets')).toBe(0);
  await team.cli(['import', 'assets', '--encoding', 'cp1252'], { input });
  expect(await team.assets('title')).toEqual([{ title: 'Café €' }]);
});

describe('our own export', () => {
  test('55: that of the first release', async () => {
    await team.importAssets(readCase('55-own-export.jsonl'));
    const time = '2026-03-02T09:00:00.000Z';
    expect(await team.assets('name title technologies lastTool firstSeenAt lastSeenAt')).toMatchObject([
      { name: 'a.example.com:443', lastTool: 'nuclei' },
      { name: 'mail.example.com', lastTool: 'dnsx' },
      {
        title: 'Shop, "new"',
        technologies: ['Nginx:1.25.3'],
        lastTool: 'httpx',
        firstSeenAt: time,
        lastSeenAt: time,
      },
    ]);
  });

  const MAIN =
    'name type ips title statusCode webserver technologies firstSeenAt lastSeenAt tls { notAfter }';
  const ALL = `${MAIN} scheme cpes toolDetails lastTool missingSince services { transport product missingSince } tls { serialNumber isExpired }`;
  test.each([
    ['json', ALL],
    ['jsonl', ALL],
    ['csv', MAIN],
  ])('as %s, it makes the same assets elsewhere, and changes none here', async (format, selection) => {
    const tls = { serial: '0A', subject_cn: 'a', not_after: '2026-02-01T00:00:00Z', expired: true };
    await team.importAssets([
      probe('a.example.com'),
      probe('a.example.com', { timestamp: day(2), title: '=1, "two"\tthree', tech: ['A', 'B:1'], tls }),
    ]);
    for (const file of ['16-tcp-and-udp.xml', '48a-port-open.xml', '48b-port-closed.xml'])
      await team.importAssets(readCase(file));
    const { stdout } = await team.cli(['export', 'assets', '--format', format]);
    const before = await team.assets(ALL);

    const other = await newTeam();
    expect(await other.importAssets(stdout)).toMatchObject({ created: before.length, rejected: [] });
    expect(await other.assets(selection)).toEqual(await team.assets(selection));
    expect(await team.importAssets(stdout)).toMatchObject({ unchanged: before.length });
    expect(await team.assets(ALL)).toEqual(before);
  });
});
