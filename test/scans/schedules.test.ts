import { afterAll, beforeAll, expect, test } from 'vitest';
import { fireDueSchedules } from '../../src/domain/scans/fire-schedules.js';
import { nextSlot } from '../../src/domain/scans/schedule-slots.js';
import { newTeam } from '../support/client.js';
import { serveInProcess } from '../support/in-process.js';
import { match, probe } from '../support/records.js';

test.each([
  ['HOURLY', '2026-03-01T22:30', { everyHours: 5 }, ['2026-03-02T03:30', '2026-03-02T08:30']],
  ['DAILY', '2028-02-28T09:00', {}, ['2028-02-29T09:00', '2028-03-01T09:00']],
  ['WEEKLY', '2026-12-28T00:00', {}, ['2027-01-04T00:00', '2027-01-11T00:00']],
  [
    'MONTHLY',
    '2026-12-31T23:00',
    {},
    ['2027-01-31T23:00', '2027-02-28T23:00', '2027-03-31T23:00', '2027-04-30T23:00'],
  ],
  ['MONTHLY', '2028-01-30T01:00', {}, ['2028-02-29T01:00', '2028-03-30T01:00']],
  [
    'CUSTOM',
    '2026-03-04T06:00',
    { weekdays: [0, 3] },
    ['2026-03-08T06:00', '2026-03-11T06:00', '2026-03-15T06:00'],
  ],
])('%s from %s', (frequency, start, more, later) => {
  const timing = { frequency, startsAt: new Date(`${start}Z`), ...more };
  let clock = new Date('2020-01-01');
  const slots = [start, ...later].map(() => (clock = nextSlot(timing, clock)).toISOString().slice(0, 16));
  expect(slots).toEqual([start, ...later]);
});

let server;
// It runs no jobs, so an execution goes on until it is stopped, and contacts nothing.
beforeAll(async () => (server = await serveInProcess()));
afterAll(() => server.close());

test('a due schedule fires once, catches up once, and never overlaps itself', async () => {
  const team = await newTeam(server);
  const { id } = await team.importFindings([match('a.example.com')]);
  await team.rest('POST', '/v1/scans/schedule', {
    scan_id: id,
    scan_frequency: 'monthly',
    start_time: '2099-01-31T09:00:00Z',
  });
  async function at(time) {
    await Promise.all([1, 2, 3].map(() => fireDueSchedules(server.database, new Date(time))));
    const { schedules } = await team.get('/v1/scans/schedule');
    return { ...schedules[0], runs: await server.database.storeOf(team.teamId).prisma.execution.count() };
  }

  expect(await at('2099-01-31T08:59:59Z')).toMatchObject({
    scan_id: id,
    runs: 0,
    start_time: '09:00',
    schedule_last_run: '',
    schedule_next_run: '2099-01-31T09:00:00Z',
  });
  expect(await at('2099-01-31T09:00:00Z')).toMatchObject({
    runs: 1,
    schedule_last_run: '2099-01-31T09:00:00Z',
    schedule_next_run: '2099-02-28T09:00:00Z',
  });
  expect(await at('2099-02-28T09:00:00Z')).toMatchObject({
    runs: 1,
    schedule_last_run: '2099-01-31T09:00:00Z',
    schedule_next_run: '2099-03-31T09:00:00Z',
    failure_reason: expect.stringContaining('still running'),
  });
  await team.rest('POST', `/v1/scans/${id}/stop`);
  const afterDowntime = await at('2099-09-15T12:00:00Z');
  expect(afterDowntime).toMatchObject({
    runs: 2,
    schedule_last_run: '2099-09-15T12:00:00Z',
    schedule_next_run: '2099-09-30T09:00:00Z',
  });
  expect(afterDowntime).not.toHaveProperty('failure_reason');
  await team.rest('DELETE', `/v1/scans/${id}`);
  expect(await at('2100-01-01')).toEqual({ runs: 0 });
});

test("an enumeration's schedule is set, checked, replaced and deleted", async () => {
  const team = await newTeam(server);
  const { id } = await team.importAssets([probe('a.example.com')]);
  const path = '/v1/enumeration/schedule';
  const set = (body) => team.request('POST', path, { enumeration_id: id, ...body });
  for (const [param, body] of Object.entries({
    scan_frequency: { scan_frequency: 'yearly' },
    hourly_frequency: { scan_frequency: 'hourly', hourly_frequency: 25 },
    custom_weekdays: { scan_frequency: 'custom', custom_weekdays: [7] },
    start_time: { scan_frequency: 'daily', start_time: '25:00' },
  })) {
    expect(await set(body)).toMatchObject({ status: 400, body: { param } });
  }
  await set({ scan_frequency: 'hourly', hourly_frequency: 6 });
  await set({
    scan_frequency: 'custom',
    custom_weekdays: [5, 1, 5],
    start_time: '7:30',
    hourly_frequency: 0,
  });
  const { schedules } = await team.get(path);
  expect(schedules).toMatchObject([
    { enumeration_id: id, scan_frequency: 'custom', custom_weekdays: [1, 5], start_time: '07:30' },
  ]);
  expect([1, 5]).toContain(new Date(schedules[0].schedule_next_run).getUTCDay());
  expect((await team.get('/v1/scans/schedule')).schedules).toEqual([]);
  await team.rest('DELETE', `${path}?enumeration_id=${id}`);
  expect((await team.request('DELETE', `${path}?enumeration_id=${id}`)).status).toBe(404);
});
