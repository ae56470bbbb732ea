import { newTeam } from './client.js';
import { day, probe } from './records.js';

/** A team with four assets in two enumerations, and the id of the first. */
export async function estate() {
  const team = await newTeam();
  const { id } = await team.importAssets([
    probe('a.example.com', {
      title: 'Login',
      tech: ['Nginx:1.25', 'PHP'],
      technology_details: { Nginx: { categories: ['Web servers'], website: 'https://nginx.example' } },
      cpe: ['cpe:2.3:a:f5:nginx:*:*:*:*:*:*:*:*'],
      a: ['192.0.2.10', '192.0.2.9'],
      cname: ['edge.example.net'],
      webserver: 'nginx',
      favicon: '-12',
      favicon_body: 'aWNvbg==',
      content_length: 100,
    }),
    probe('b.example.com', {
      title: 'LOGIN',
      tech: ['Nginx'],
      a: ['192.0.2.10'],
      content_length: 20,
      timestamp: day(5),
    }),
    probe('c.example.org', { title: '=1+1', status_code: 403, port: '8443', timestamp: undefined }),
  ]);
  await team.importAssets([{ host: 'other.example.net', source: 'crtsh' }]);
  await team.rest('PATCH', '/v1/asset/labels', { filters: { domain: ['example.com'] }, labels: ['Prod'] });
  return { team, id };
}
