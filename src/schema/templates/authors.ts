import {
  type Author,
  AUTHOR_LIST,
  CONTRIBUTION_KINDS,
  type ContributionKind,
  findAuthors,
} from '../../domain/templates/authors.js';
import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';
import { defineConnection } from '../lists/connections.js';
import { rootConnection } from '../lists/list-fields.js';
import { TemplateFilterInput } from './queries.js';

const KindEnum = describedEnum<ContributionKind>(
  'ContributionKind',
  'A template is of the first kind that fits.',
  {
    KEV: 'Tagged as known to be exploited.',
    CVE: 'Checks for a CVE.',
    DAST: 'Fuzzes an application.',
    CLOUD: "Checks a cloud provider's settings.",
    OTHER: 'Anything else.',
  },
);

const ContributionType = builder
  .objectRef<{ kind: ContributionKind; count: number }>('Contribution')
  .implement({
    description: "An author's templates of one kind.",
    fields: (t) => ({
      kind: t.expose('kind', { type: KindEnum, description: 'The kind.' }),
      count: t.exposeInt('count', { description: 'How many.' }),
    }),
  });

const AuthorType = builder.objectRef<Author>('TemplateAuthor').implement({
  description: 'An author of public templates.',
  fields: (t) => ({
    name: t.exposeString('id', { description: 'In lower case.' }),
    score: t.exposeInt('score', {
      description: 'For each template: 5 if critical, 4 high, 3 medium, 2 low, else 1.',
    }),
    templateCount: t.exposeInt('templateCount', { description: 'How many they wrote or helped to write.' }),
    contributions: t.field({
      type: [ContributionType],
      description: 'Those templates by kind.',
      resolve: (author) => CONTRIBUTION_KINDS.map((kind) => ({ kind, count: author[kind] })),
    }),
  }),
});

defineConnection(AUTHOR_LIST, {
  node: AuthorType,
  find: findAuthors,
  filter: (t) => ({
    templates: t.field({ type: TemplateFilterInput, description: 'Count only these, of the public ones.' }),
    kinds: t.field({ type: [KindEnum], description: 'Count only templates of these kinds.' }),
  }),
  defaultOrder: 'Highest score first',
  sortFields: { SCORE: 'The score.', TEMPLATE_COUNT: 'How many templates.', NAME: 'The name.' },
});

builder.queryFields((t) => ({
  templateAuthors: t.field(rootConnection(AUTHOR_LIST, "The ranking of the public library's authors.")),
}));
