import { newTeam, toLines } from './client.js';

export const addScope = (operator, ...entries) =>
  operator.graphql('mutation ($entries: [String!]!) { scopeAdd(entries: $entries) { scope { value } } }', {
    entries,
  });

/** A new team that owns example.com. */
export async function newLeakTeam(server = undefined) {
  const team = await newTeam(server);
  await addScope(team, 'example.com');
  return team;
}

export const importLeaks = (client, records, query = '') =>
  client.rest('POST', `/v1/import/leaks${query}`, toLines(records));

export const leak = (username, more = {}) => ({
  username,
  url: 'https://app.example.com/login',
  password: 'invented-password',
  log_date: '2026-03-02T09:00:00Z',
  ...more,
});
