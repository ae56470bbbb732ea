import type { Actor } from '../../domain/access/actor.js';
import {
  groupsOfDomain,
  groupsOfEmail,
  type LeakGroups,
  type LeakSummary,
  summarizeLeaks,
  TOP_COUNT,
} from '../../domain/leaks/statistics.js';
import { builder } from '../builder.js';
import { loadAll, loaderOf } from '../loaders.js';
import { auditLeakRead } from './audited-reads.js';
import { LeakType } from './leak.js';

const HOW_MANY = { description: 'How many leaks.' };

const CountryCountType = builder.objectRef<LeakSummary['countries'][number]>('LeakCountryCount').implement({
  description: 'The leaks from one country.',
  fields: (t) => ({
    country: t.exposeString('country', { description: 'As the records spell it.' }),
    count: t.exposeInt('count', HOW_MANY),
  }),
});

const UrlCountType = builder.objectRef<LeakSummary['topUrls'][number]>('LeakUrlCount').implement({
  description: 'The leaks on one URL.',
  fields: (t) => ({
    url: t.exposeString('url', { description: 'The URL.' }),
    count: t.exposeInt('count', HOW_MANY),
  }),
});

const MonthCountType = builder.objectRef<LeakSummary['timeline'][number]>('LeakMonthCount').implement({
  description: 'The leaks logged in one month, in UTC.',
  fields: (t) => ({
    year: t.exposeInt('year', { description: 'The year.' }),
    month: t.exposeInt('month', { description: 'From 1 to 12.' }),
    count: t.exposeInt('count', HOW_MANY),
  }),
});

const LeakSummaryType = builder.objectRef<LeakSummary>('LeakSummary').implement({
  description: 'A group of leaks in figures, fixed or not.',
  fields: (t) => ({
    count: t.exposeInt('count', HOW_MANY),
    unfixedCount: t.exposeInt('unfixedCount', { description: 'Those that are unfixed.' }),
    loginCount: t.exposeInt('loginCount', { description: 'Distinct logins.' }),
    deviceCount: t.exposeInt('deviceCount', { description: 'Distinct devices.' }),
    combolistCount: t.exposeInt('combolistCount', { description: 'Leaks that name no device.' }),
    countries: t.expose('countries', { type: [CountryCountType], description: 'Commonest first.' }),
    topUrls: t.expose('topUrls', { type: [UrlCountType], description: `The ${TOP_COUNT} commonest URLs.` }),
    timeline: t.expose('timeline', { type: [MonthCountType], description: 'Months with a leak, in order.' }),
    samples: t.field({
      type: [LeakType],
      description: `The ${TOP_COUNT} latest.`,
      resolve: ({ sampleIds }, _args, context) => loadAll(loaderOf(LeakType), context, sampleIds),
    }),
  }),
});

const GROUPS: Record<keyof LeakGroups, string> = {
  subject: "All of what was asked about: the address's own leaks, or the domain's employees and customers.",
  user: 'The leaks of the address. None when a domain was asked about.',
  employees: 'Logins at or under the domain, on any site.',
  customers: "Other logins on the domain's sites.",
};

const LeakStatisticsType = builder.objectRef<LeakGroups>('LeakStatistics').implement({
  description: 'How exposed an address or a domain is.',
  fields: (t) =>
    Object.fromEntries(
      Object.entries(GROUPS).map(([group, description]) => [
        group,
        t.field({
          type: LeakSummaryType,
          description,
          resolve: (groups, _args, { actor }) => summarizeLeaks(actor, groups[group as keyof LeakGroups]),
        }),
      ]),
    ),
});

function addStatistics(
  name: string,
  argument: 'email' | 'domain',
  groupsOf: (actor: Actor, subject: string) => Promise<LeakGroups>,
): void {
  builder.queryField(name, (t) =>
    t.field({
      authScopes: { permission: 'readLeaks' },
      type: LeakStatisticsType,
      description: `The leaks around one ${argument}, in figures. For members, and audited.`,
      args: { [argument]: t.arg.string({ required: true, description: "It must be in the team's scope." }) },
      async resolve(_root, args, context, info) {
        const groups = await groupsOf(context.actor, args[argument] ?? '');
        await auditLeakRead(context, args, info);
        return groups;
      },
    }),
  );
}

addStatistics('emailLeakStatistics', 'email', groupsOfEmail);
addStatistics('domainLeakStatistics', 'domain', groupsOfDomain);
