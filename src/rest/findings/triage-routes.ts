import { z } from 'zod';
import { notFound } from '../../primitives/errors.js';
import { plural } from '../../primitives/text.js';
import { FINDING_STATUSES, SEVERITIES } from '../../primitives/vocabulary.js';
import type { FindingFilter, LabelMode } from '../generated/operations.js';
import { either, nonBlankText, oneOf, oneOfKeys } from '../parameters.js';
import { defineRoute, type Route } from '../route.js';
import { texts } from '../shapes.js';

const Selectors = z.object({
  ids: texts.nullish(),
  vuln_ids: texts.nullish().describe('The same as `ids`.'),
  scan_id: nonBlankText.nullish(),
  severity: z.array(oneOf(SEVERITIES)).nullish(),
  host: z.array(nonBlankText).nullish(),
  template: z.array(nonBlankText).nullish(),
  search: nonBlankText.nullish(),
});

const reason = z.string().nullish().describe("Why, for the findings' histories.");

const LABEL_MODES: Record<string, LabelMode> = {
  append: 'ADD',
  add: 'ADD',
  replace: 'REPLACE',
  set: 'REPLACE',
  delete: 'REMOVE',
  remove: 'REMOVE',
};

function toFilter(selectors: z.output<typeof Selectors>): FindingFilter {
  return {
    ids: either(selectors.ids, selectors.vuln_ids),
    scanId: selectors.scan_id,
    severities: selectors.severity,
    hosts: selectors.host,
    templates: selectors.template,
    search: selectors.search,
  };
}

const Outcome = z.object({
  message: z.string(),
  count: z.int().describe('How many findings were selected.'),
});

/** Ids that selected nothing are not passed over in silence. */
function toOutcome(
  verb: string,
  selectedCount: number | null,
  { ids }: FindingFilter,
): z.output<typeof Outcome> {
  const count = selectedCount ?? 0;
  if (ids && count === 0) throw notFound('finding');
  const missing = ids ? ids.length - count : 0;
  return {
    message: `${verb} ${plural(count, 'finding')}.${missing > 0 ? ` ${plural(missing, 'id')} matched none.` : ''}`,
    count,
  };
}

const NO_SUCH_PARAM = { filter: undefined };

export const findingTriageRoutes: Route[] = [
  defineRoute({
    method: 'PATCH',
    path: '/v1/scans/vulns',
    operationId: 'setFindingStatus',
    summary: 'Set the status of findings, by id or by selectors',
    body: Selectors.extend({ vuln_status: oneOf(FINDING_STATUSES), reason }),
    params: NO_SUCH_PARAM,
    response: Outcome,
    async handle({ body, execute }) {
      const filter = toFilter(body);
      const data = await execute('SetFindingStatus', {
        filter,
        status: body.vuln_status,
        reason: body.reason,
      });
      return toOutcome('Updated', data.findingsSetStatus.matchedCount, filter);
    },
  }),
  defineRoute({
    method: 'DELETE',
    path: '/v1/scans/vulns',
    operationId: 'deleteFindings',
    summary: 'Delete findings, by id or by selectors',
    body: Selectors,
    params: NO_SUCH_PARAM,
    response: Outcome,
    async handle({ body, execute }) {
      const filter = toFilter(body);
      const data = await execute('DeleteFindings', { filter });
      return toOutcome('Deleted', data.findingsDelete.deletedCount, filter);
    },
  }),
  defineRoute({
    method: 'PATCH',
    path: '/v1/scans/vulns/labels',
    operationId: 'labelFindings',
    summary: 'Add, replace or remove the labels of findings',
    body: z.object({
      ids: texts.min(1, 'give at least one id'),
      labels: texts.nullish(),
      type: oneOfKeys(LABEL_MODES).nullish().describe('`append` by default.'),
      reason,
    }),
    params: NO_SUCH_PARAM,
    response: Outcome,
    async handle({ body, execute }) {
      const filter = toFilter({ ids: body.ids });
      const data = await execute('LabelFindings', {
        filter,
        labels: body.labels ?? [],
        mode: body.type ?? 'ADD',
        reason: body.reason,
      });
      return toOutcome('Updated', data.findingsLabel.matchedCount, filter);
    },
  }),
];
