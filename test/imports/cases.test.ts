// The cases in test/cases are shaped like public bug reports against other tools. expected.json gives the figures.
import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { pluck, readCase } from '../support/records.js';

const { cases } = JSON.parse(readCase('expected.json').toString());

const statuses = async (team) =>
  Object.fromEntries(
    (await team.findings('host status')).map(({ host, status }) => [host, status.toLowerCase()]),
  );

/** Runs a case's steps in an empty team, checking the figures of each. */
async function runCase(id, { before = async () => {}, after = async () => {} } = {}) {
  const { format, steps, checks } = cases.find((each) => each.case === id);
  const team = await newTeam();
  let scanId;
  for (const [index, step] of steps.entries()) {
    await before(team, index + 1, checks);
    const content = readCase(step.file);
    const receipt = await (format === 'httpx'
      ? team.importAssets(content)
      : team.importFindings(content, step.send?.startsWith('PATCH') ? scanId : undefined));
    scanId = receipt.id;
    expect({
      file: step.file,
      send: step.send,
      before: step.before,
      records_read: receipt.read,
      rejected_lines: pluck(receipt.rejected, 'line'),
      findings: await team.count('findings'),
      assets: await team.count('assets'),
      new: receipt.created,
      status: await statuses(team),
    }).toMatchObject(step);
    expect(
      receipt.created + receipt.updated + receipt.unchanged + receipt.skipped + receipt.rejected_count,
    ).toBe(receipt.read);
    await after(team, index + 1, checks);
  }
  return { team, checks, scanId };
}

test('01: an array, a file with BOM and CRLF, and an empty export', async () => {
  const { team, checks } = await runCase('01');
  expect(await team.findings('id', { statuses: ['OPEN'] })).toHaveLength(checks.open);
});

test('03: NULs, bad escapes and lone surrogates', async () => {
  const { team, checks } = await runCase('03');
  const events = (await team.get('/v1/scans/results')).data.flatMap(({ event }) => event);
  expect(pluck(events, 'matched-at')).toEqual(
    expect.arrayContaining([checks.line_2['matched-at'], checks.line_3['matched-at']]),
  );
  expect(pluck(events, 'response')).toContainEqual(expect.stringMatching(/AB\0+CD/));
});

test('04: one check on many hosts', async () => {
  const { team, checks } = await runCase('04');
  const findings = await team.findings('host port evidence { ip }');
  expect(findings).toContainEqual(expect.objectContaining(checks.line_6));
  expect(findings.filter(({ evidence }) => evidence.length === 2)).toHaveLength(1);
});

test('06: a host that is down is not fixed', async () => {
  const { team, checks } = await runCase('06', {
    async after(client, step) {
      if (step !== 2) return;
      const findings = await client.findings('host lastCheck { verdict }');
      expect(
        Object.fromEntries(findings.map(({ host, lastCheck }) => [host.split('.')[0], lastCheck.verdict])),
      ).toEqual({
        fixed: 'NOT_REPRODUCED',
        down: 'INCONCLUSIVE',
        skipped: 'INCONCLUSIVE',
        absent: 'STILL_PRESENT',
        still: 'STILL_PRESENT',
      });
    },
  });
  const findings = await team.findings('host isRegression');
  expect(Object.fromEntries(findings.map(({ host, isRegression }) => [host, isRegression]))).toMatchObject(
    checks.is_regression_after_step_3,
  );
});

test("07: importing the same file again undoes nobody's triage", async () => {
  const marks = { 2: { a: 'FALSE_POSITIVE', b: 'ACCEPTED_RISK' }, 3: { c: 'FIXED' } };
  const { team, checks } = await runCase('07', {
    async before(client, step) {
      for (const [name, status] of Object.entries(marks[step] ?? {}))
        await client.setStatus({ hosts: [`${name}.example.com`] }, status);
    },
    async after(client, step, expected) {
      expect(await statuses(client)).toMatchObject(expected[`status_after_step_${step}`] ?? {});
    },
  });
  expect(await team.findings('id', { isRegression: true })).toHaveLength(checks.regressions);
});

test('08: missing severities sort last', async () => {
  const { team, checks } = await runCase('08');
  const byLine = await team.findings('severity', {}, [{ field: 'TEMPLATE' }]);
  expect(byLine.map(({ severity }) => severity.toLowerCase())).toEqual(checks.severity_by_line);
  const { data } = await team.get('/v1/scans/results?sort_desc=severity&limit=2');
  expect(pluck(data, 'template_id')).toEqual(checks.first_when_sorted_by_severity_desc);
});

test('09: chunks that are sent twice or cut off make one scan', async () => {
  const { team, checks, scanId } = await runCase('09');
  expect(scanId).toMatch(new RegExp(checks.id_pattern));
  expect(await team.count('scans')).toBe(checks.scans);
  const findings = await team.findings('status evidence { seenAt }');
  expect(findings.filter(({ status }) => status === 'FIXED')).toHaveLength(checks.fixed);
  expect(new Set(findings.map(({ evidence }) => evidence.length))).toEqual(
    new Set([checks.events_per_finding]),
  );
});

test('10: httpx output of every version', async () => {
  const { team, checks } = await runCase('10');
  const { data } = await team.get('/v1/asset/enumerate/contents');
  expect(Object.fromEntries(data.map((asset) => [asset.name, asset]))).toMatchObject(checks);
});
