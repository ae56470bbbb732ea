import { z } from 'zod';
import type { LeakStatisticsFragment } from '../generated/operations.js';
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

function toStatistics(statistics: LeakStatisticsFragment): Draft<z.output<typeof LeakStatistics>> {
  const { subject, user, employees, customers } = statistics;
  return {
    leak_devices_count: [{ devices: subject.deviceCount }],
    leak_customers_count: [{ customers: customers.count }],
    leak_user_count: [{ user: user.count }],
    leak_employees_count: [{ employees: employees.count }],
    combolist_exposure: [{ combolist_exposure: subject.combolistCount }],
    leak_country_stats: subject.countries,
    top_used_urls_by_customers: customers.topUrls,
    top_used_urls_by_employees: employees.topUrls,
    top_used_urls_by_user: user.topUrls,
    leak_customers_timeline: customers.timeline,
    leak_employees_timeline: employees.timeline,
    leak_user_timeline: user.timeline,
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
