import { z } from 'zod';
import type { LeakGroupFragment, LeakStatisticsFragment } from '../generated/operations.js';
import { defineRoute, type Draft, type Route } from '../route.js';
import { LeakSample, toLeakSample } from './leak-record.js';

const TopUrls = z.array(z.object({ Occurrences: z.int(), url: z.string() }));
const Timeline = z.array(z.object({ CredentialsCount: z.int(), Month: z.int(), Year: z.int() }));
const Samples = z.array(LeakSample);

const LeakStatistics = z
  .object({
    leak_devices_count: z.array(z.object({ devices: z.int() })),
    leak_customers_count: z.array(z.object({ customers: z.int() })),
    leak_user_count: z.array(z.object({ user: z.int() })),
    leak_employees_count: z.array(z.object({ employees: z.int() })),
    combolist_exposure: z.array(z.object({ combolist_exposure: z.int() })),
    leak_country_stats: z.array(z.object({ Country: z.string(), CredentialsCount: z.int() })),
    top_used_urls_by_customers: TopUrls,
    top_used_urls_by_employees: TopUrls,
    top_used_urls_by_user: TopUrls,
    leak_customers_timeline: Timeline,
    leak_employees_timeline: Timeline,
    leak_user_timeline: Timeline,
    customers_sample_data: Samples,
    employees_sample_data: Samples,
    user_sample_data: Samples,
  })
  .meta({ id: 'LeakStatistics' });

function toTopUrls({ topUrls }: LeakGroupFragment): z.output<typeof TopUrls> {
  return topUrls.map(({ url, count }) => ({ Occurrences: count, url }));
}

function toTimeline({ timeline }: LeakGroupFragment): z.output<typeof Timeline> {
  return timeline.map(({ year, month, count }) => ({ CredentialsCount: count, Month: month, Year: year }));
}

function toStatistics(statistics: LeakStatisticsFragment): Draft<z.output<typeof LeakStatistics>> {
  const { subject, user, employees, customers } = statistics;
  return {
    leak_devices_count: [{ devices: subject.deviceCount }],
    leak_customers_count: [{ customers: customers.count }],
    leak_user_count: [{ user: user.count }],
    leak_employees_count: [{ employees: employees.count }],
    combolist_exposure: [{ combolist_exposure: subject.combolistCount }],
    leak_country_stats: subject.countries.map(({ country, count }) => ({
      Country: country,
      CredentialsCount: count,
    })),
    top_used_urls_by_customers: toTopUrls(customers),
    top_used_urls_by_employees: toTopUrls(employees),
    top_used_urls_by_user: toTopUrls(user),
    leak_customers_timeline: toTimeline(customers),
    leak_employees_timeline: toTimeline(employees),
    leak_user_timeline: toTimeline(user),
    customers_sample_data: customers.samples.map(toLeakSample),
    employees_sample_data: employees.samples.map(toLeakSample),
    user_sample_data: user.samples.map(toLeakSample),
  };
}

export const leakStatisticsRoutes: Route[] = [
  defineRoute({
    method: 'GET',
    path: '/v1/leaks/stats/email',
    operationId: 'getEmailLeakStatistics',
    summary: 'Leak statistics for an email address',
    query: z.object({ email: z.string().describe("An address in the team's scope.") }),
    response: LeakStatistics,
    handle: async ({ query, execute }) =>
      toStatistics((await execute('GetEmailLeakStatistics', query)).emailLeakStatistics),
  }),
  defineRoute({
    method: 'GET',
    path: '/v1/leaks/stats/domain',
    operationId: 'getDomainLeakStatistics',
    summary: 'Leak statistics for a domain',
    query: z.object({ domain: z.string().describe("A domain in the team's scope.") }),
    response: LeakStatistics,
    handle: async ({ query, execute }) =>
      toStatistics((await execute('GetDomainLeakStatistics', query)).domainLeakStatistics),
  }),
];
