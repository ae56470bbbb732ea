import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { createGroup } from '../support/inventory.js';
import { match } from '../support/records.js';
import { template, uploadTemplates } from '../support/templates.js';

test("a fix lists only the findings and assets that the fix list's filter selects", async () => {
  const team = await newTeam();
  await team.importFindings(
    ['a.shop.example', 'b.shop.example', 'a.blog.example'].map((host) => match(host)),
  );
  const group = await createGroup(team, { domain: 'blog.example' });
  const fix =
    'nodes { findingCount assets { totalCount nodes { host } } findings(orderBy: [{field: HOST}]) { totalCount nodes { host } } }';
  const { data } = await team.tryGraphql(`{
    one: fixes(filter: {hosts: ["b.shop.example"]}) { ${fix} }
    other: fixes(filter: {asset: {enumerationId: "${group}"}}) { ${fix} } }`);
  const only = (host) => ({
    nodes: [
      {
        findingCount: 1,
        assets: { totalCount: 1, nodes: [{ host }] },
        findings: { totalCount: 1, nodes: [{ host }] },
      },
    ],
  });
  expect(data).toEqual({ one: only('b.shop.example'), other: only('a.blog.example') });
});

test("a finding has its template's CVEs, and each can be looked up though no feed knows it", async () => {
  const [team, stranger] = [await newTeam(), await newTeam()];
  await team.importFindings([
    match('a.example.com', { info: { classification: { 'cve-id': ['cve-1999-91001'] } } }),
  ]);
  await uploadTemplates(
    team,
    template('git-config', { classification: { 'cve-id': 'CVE-1999-91001,CVE-1999-91002' } }),
  );
  expect(await team.findings('cveIds')).toEqual([{ cveIds: ['CVE-1999-91001', 'CVE-1999-91002'] }]);
  for (const id of ['CVE-1999-91001', 'CVE-1999-91002']) {
    const query = `{ vulnerability(id: "${id.toLowerCase()}") { id severity name weaknesses { cweId } findings { totalCount } possiblyAffectedAssets { totalCount } } }`;
    expect(await team.graphql(query)).toEqual({
      id,
      severity: 'UNKNOWN',
      name: null,
      weaknesses: [],
      findings: { totalCount: 1 },
      possiblyAffectedAssets: { totalCount: 0 },
    });
    expect(await stranger.graphql(query)).toBeNull();
    expect((await team.request('GET', `/v2/vulnerability/${id}`)).status).toBe(200);
  }
  expect(await team.graphql('{ vulnerability(id: "CVE-1999-91003") { id } }')).toBeNull();
});
