// Each scenario through the real server: what is stored of a finding must be enough for the judge.
import { describe, expect, test } from 'vitest';
import { site } from '../engine/support/servers.js';
import { newTeam } from '../support/client.js';
import { allowLoopback, base64, PRACTICE_TEMPLATE, practiceMatch, retest } from '../support/practice.js';
import { day, pluck, probe } from '../support/records.js';
import { FALSE_FIXES, page, REAL_FIXES, startScenario } from '../support/scenarios.js';

const loadTemplate = (team, source) => team.rest('POST', '/v1/import/templates', source);

async function scanned(result, library = undefined) {
  const team = await newTeam();
  await allowLoopback(team);
  await team.importFindings([result]);
  if (library) await loadTemplate(team, library);
  const [{ id }] = await team.findings('id');
  return { team, id };
}

async function afterChange(scenario) {
  const { result, library, change } = await startScenario(scenario);
  const { team, id } = await scanned(result, library);
  if (scenario.needsBaseline) await retest(team, id);
  change();
  const selection = 'verdict reason controls { name outcome detail } finding { status resolution }';
  return { team, ...(await retest(team, id, selection)) };
}

const namesOf = (controls, outcome) =>
  pluck(
    controls.filter((control) => control.outcome === outcome),
    'name',
  );

test.each(FALSE_FIXES)('it stays open behind $name', async (scenario) => {
  const { verdict, reason, controls, finding } = await afterChange(scenario);
  expect(finding).toEqual({ status: 'OPEN', resolution: null });
  expect(verdict, reason).toBe(scenario.control ? 'INCONCLUSIVE' : 'STILL_PRESENT');
  expect(controls.find(({ name }) => name === scenario.control)?.outcome).toBe(scenario.control && 'FAILED');
});

test.each(REAL_FIXES)('it closes on $name', async (scenario) => {
  const { team, reason, controls, finding } = await afterChange(scenario);
  expect(finding, reason).toEqual({ status: 'FIXED', resolution: 'RETESTED' });
  expect([controls.length, namesOf(controls, 'FAILED')]).toEqual([4, []]);
  expect(pluck(await team.findings('path', { isLive: true }), 'path')).toEqual(scenario.otherPaths ?? []);
});

describe("the asset's history is a baseline", () => {
  const probeOf = ({ url, port }, title, timestamp) =>
    probe('127.0.0.1', { url, port: String(port), scheme: 'http', title, timestamp });

  test.each([
    ['Zugriff verweigert', 'OPEN'],
    ['Shop', 'FIXED'],
  ])(
    'so that %s on every path leaves it %s, though a later probe has seen that page too',
    async (title, status) => {
      const server = await site(() => page(title));
      const team = await newTeam();
      await allowLoopback(team);
      await team.importAssets([probeOf(server, 'Shop', day(1))]);
      await team.importFindings([practiceMatch(server.url, { timestamp: day(2) })]);
      await team.importAssets([probeOf(server, title, day(3))]);
      const [{ id }] = await team.findings('id');
      expect((await retest(team, id)).finding.status).toBe(status);
    },
  );
});

test("a source that is another template's is dropped, and the library's runs", async () => {
  const { url, urls } = await site({ '/debug': 'Practice debug console' });
  const foreign = PRACTICE_TEMPLATE.replace(/^id: .*/m, 'id: other').replace('/debug', '/other');
  const { team, id } = await scanned(practiceMatch(url, { 'template-encoded': base64(foreign) }));
  expect(await team.findings('definition { encodedSource }')).toEqual([
    { definition: { encodedSource: null } },
  ]);
  expect(await retest(team, id)).toMatchObject({ verdict: 'UNSUPPORTED', finding: { status: 'OPEN' } });
  await loadTemplate(team, PRACTICE_TEMPLATE);
  expect((await retest(team, id)).verdict).toBe('STILL_PRESENT');
  expect(urls()).not.toContain('/other');
});

test('a later retest confirms a claim, or reopens it', async () => {
  const { result, change } = await startScenario(REAL_FIXES[0]);
  const { team, id } = await scanned(result);
  await team.setStatus({ ids: [id] }, 'FIXED');
  expect(await team.findings('resolution')).toEqual([{ resolution: 'CLAIMED' }]);
  expect((await retest(team, id)).finding).toEqual({ status: 'OPEN', resolution: null });

  change();
  await team.setStatus({ ids: [id] }, 'FIXED');
  const [{ fixedAt }] = await team.findings('fixedAt');
  await retest(team, id);
  const [finding] = await team.findings('fixedAt resolution history { nodes { to resolution } }');
  expect(finding).toMatchObject({ fixedAt, resolution: 'RETESTED' });
  expect(pluck(finding.history.nodes, 'resolution')).toEqual(['RETESTED', 'CLAIMED', null, 'CLAIMED']);
  expect((await team.get('/v1/scans/results?resolution=retested')).data[0].resolution).toBe('retested');
  expect((await team.cli(['export', 'findings', '--format', 'csv'])).stdout).toContain(',retested,');
});
