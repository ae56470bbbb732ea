import { expect, test } from 'vitest';
import { newTeam } from '../support/client.js';
import { pluck, probe } from '../support/records.js';

test('a version matches the versions within it, and no others', async () => {
  const team = await newTeam();
  const running = {
    a: 'Nginx:1.25.3',
    b: 'nginx:1.25',
    c: 'Nginx:1.250',
    d: 'Nginx:1.2.5',
    e: 'OpenSSH:7.9p1',
  };
  await team.importAssets(
    Object.entries(running).map(([name, tech]) => probe(`${name}.example.com`, { tech: [tech] })),
  );
  const found = async (filter) =>
    pluck(await team.assets('host', filter), 'host')
      .map(([name]) => name)
      .join('');
  for (const [wanted, expected] of Object.entries({
    'nginx:1.25': 'ab',
    'NGINX:1.25.3': 'a',
    'nginx:1.2': 'd',
    'nginx:1': 'abcd',
    nginx: 'abcd',
    'openssh:7.9': 'e',
  })) {
    expect(
      [await found({ technologies: [wanted] }), await found({ query: `technologies:${wanted}` })],
      wanted,
    ).toEqual([expected, expected]);
  }
});
