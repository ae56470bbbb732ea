import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { allowLoopback, practiceMatch, practiceSite } from '../support/practice.js';
import { projectPath, run } from '../support/processes.js';

test('the typed client example compiles against the schema, and retests if its key may', async () => {
  const cwd = projectPath('examples/client');
  expect(await run(['npm', 'run', '--silent', 'build'], { cwd })).toMatchObject({ code: 0 });

  const [team, site] = [await newTeam(), await practiceSite()];
  await allowLoopback(team);
  await team.importFindings([practiceMatch(site.url)]);
  const runAs = ({ url, key, teamId }) =>
    run([process.execPath, 'dist/main.js'], {
      cwd,
      env: { GLACIS_URL: url, GLACIS_API_KEY: key, GLACIS_TEAM_ID: teamId },
    });
  const listed = 'HIGH "Debug page is public" on 127.0.0.1\n';
  expect(await runAs(await team.withMember('VIEWER'))).toEqual({ code: 0, stdout: listed, stderr: '' });
  expect(await runAs(team)).toEqual({
    code: 0,
    stdout: `${listed}  STILL_PRESENT, so it is OPEN\n`,
    stderr: '',
  });
});
