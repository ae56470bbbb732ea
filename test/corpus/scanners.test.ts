// These files name real hosts. They are only parsed.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { corpusPath } from '../support/corpus.js';

test.each([
  ['nuclei/dd-many_findings.json', 18, 18, 5],
  ['nuclei/dd-many_findings_new.json', 2, 2, 2],
  ['nuclei/dd-issue_9201.json', 1, 1, 1],
  ['nuclei/dd-invalid_cwe.json', 1, 1, 1],
  ['nuclei/dd-multiple_matches.json', 2, 2, 1],
  ['nuclei/dd-empty.jsonl', 0, 0, 0],
  ['nuclei/scb-example-com-test.jsonl', 27, 26, 1],
  ['nuclei/scb-hostname-without-port.jsonl', 1, 1, 1],
  ['httpx/dd-httpx_many_vuln.json', 5, 0, 1],
  ['naabu/dd-naabu_many_vuln.json', 8, 0, 4],
  ['subfinder/scb-passive_scan_without_ip_example.com.jsonl', 467, 0, 467],
  ['subfinder/scb-active_scan_with_ip_example.com.jsonl', 1, 0, 1],
  ['nmap/dd-issue12411.xml', 2, 0, 4],
  ['nmap/dd-nmap_0port.xml', 1, 0, 1],
  ['nmap/scb-service-scan.xml', 1, 0, 2],
  ['nmap/scb-no-host.xml', 0, 0, 0],
])('%s has %i records, %i findings and %i assets', async (file, read, findings, assets) => {
  const team = await newTeam();
  const upload = () =>
    team[file.startsWith('nuclei') ? 'importFindings' : 'importAssets'](
      readFileSync(corpusPath('scanners', file)),
    );
  expect(await upload()).toMatchObject({ read, rejected: [] });
  expect(await upload()).toMatchObject({ read, created: 0, updated: 0 });

  const page = await team.graphql(
    '{ findings(first: 20, filter: {statuses: [OPEN]}) { totalCount nodes { id status severity priority asset { host port } } } }',
  );
  expect(page.totalCount).toBe(findings);
  expect(page.nodes.filter(({ asset }) => !asset)).toEqual([]);
  expect(await team.get('/v1/scans/results?asset_metadata=true')).toMatchObject({ total_results: findings });
  expect(await team.get('/v1/asset/enumerate/contents?limit=1000')).toMatchObject({ total_results: assets });
});
