import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { importOwners } from '../support/owners.js';
import { hosts, match, pluck, probe } from '../support/records.js';

const hostsWith = async (list, filter) => pluck(await list('host', filter), 'host');

test('a list finds what a change by the same search would reach', async () => {
  const team = await newTeam();
  await team.importFindings([
    match('shop-1.example.com'),
    match('xn--bcher-kva.example.com'),
    match('gone.example.com'),
    match('wiki.example.com', { 'template-id': 'open_shop', info: { name: 'Größe 100%' } }),
  ]);
  await team.graphql('mutation { assetsDelete(filter: {hosts: ["gone.example.com"]}) { deletedCount } }');
  for (const [search, expected] of Object.entries({
    ' SHOP': ['shop-1.example.com', 'wiki.example.com'],
    '-1.': ['shop-1.example.com'],
    Büch: ['xn--bcher-kva.example.com'],
    größe: ['wiki.example.com'],
    '%': ['wiki.example.com'],
    n_s: ['wiki.example.com'],
    gone: ['gone.example.com'],
    nothing: [],
  })) {
    expect(await hostsWith(team.findings, { search }), search).toEqual(expected);
    expect((await team.setStatus({ search }, 'TRIAGED')).matchedCount, search).toBe(expected.length);
  }
});

test('a host is found for as long as it has a finding', async () => {
  const team = await newTeam();
  const both = [match('a.example.com'), match('a.example.com', { 'template-id': 'other' })];
  const remove = (slug) =>
    team.graphql(`mutation { findingsDelete(filter: {templates: ["${slug}"]}) { deletedCount } }`);
  const counts = [];
  for (const step of [
    () => team.importFindings(both),
    () => remove('other'),
    () => remove('git-config'),
    () => team.importFindings(both),
  ]) {
    await step();
    counts.push((await team.findings('id', { search: 'a.exam' })).length);
  }
  expect(counts).toEqual([2, 1, 0, 2]);
});

test('a text that thousands of hosts have finds them all', async () => {
  const team = await newTeam();
  await team.importFindings([...hosts(2002, 'many-'), 'other.example.com'].map((host) => match(host)));
  expect(await team.graphql('{ findings(filter: {search: "many-"}) { totalCount } }')).toEqual({
    totalCount: 2002,
  });
});

test("a confined member's fixes show no trace of another owner's matching host", async () => {
  const team = await newTeam();
  await importOwners(team, ['Shop,shop.example.com,']);
  await team.importFindings([match('shop.example.com')]);
  const member = await team.withConfinedMember(['Shop']);
  const ask = () => member.graphql('{ fixes(filter: {search: "shop"}) { nodes { id findingCount } } }');
  const before = await ask();
  await team.importFindings([match('shop.example.org')]);
  expect(await ask()).toEqual(before);
  expect(before.nodes).toMatchObject([{ findingCount: 1 }]);
});

test("an asset's search looks at its name alone, and its title counts whole", async () => {
  const team = await newTeam();
  const long = 'x'.repeat(200);
  await team.importAssets([
    probe('shop.example.com', { title: `${long}a` }),
    probe('wiki.example.com', { title: `${long}b` }),
    probe('mail.example.com', { title: 'Shop' }),
  ]);
  expect(await hostsWith(team.assets, { search: ' Shop.' })).toEqual(['shop.example.com']);
  expect(await hostsWith(team.assets, { search: 'shop' })).toEqual(['shop.example.com']);
  expect(await hostsWith(team.assets, { query: 'shop' })).toEqual(['mail.example.com', 'shop.example.com']);
  expect(await hostsWith(team.assets, { titles: [`${long}B`, 'shop'] })).toEqual([
    'mail.example.com',
    'wiki.example.com',
  ]);
});
