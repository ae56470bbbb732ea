// Filters as NAME=VALUE, with the names and rules of the REST exports.
import { excerpt } from '../primitives/text.js';
import { FindingFilters, toFindingFilter } from '../rest/filters/finding-filters.js';
import { requireHostNames } from '../rest/filters/host-names.js';
import type { FindingFilter } from '../rest/generated/operations.js';
import { parseStrictQuery } from '../rest/route.js';
import type { Client } from './client.js';
import { table } from './output.js';

export function filterParameters(filters: string[]): URLSearchParams {
  const parameters = new URLSearchParams();
  for (const filter of filters) {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(filter) ?? [];
    if (!name || name === 'format' || name === 'type')
      throw new Error(`${excerpt(filter)} is not a filter. Write NAME=VALUE, like severity=high.`);
    parameters.append(name, name === 'custom_filter' ? encodeURIComponent(value) : value);
  }
  return parameters;
}

/** Refuses whatever the export of findings refuses. */
export async function readFindingFilter(client: Client, filters: string[]): Promise<FindingFilter> {
  const query = parseStrictQuery(FindingFilters, filterParameters(filters));
  requireHostNames(query);
  const id = query.scan_id;
  if (id && !(await client.graphql('query ($id: ID!) { scan(id: $id) { id } }', { id })))
    throw new Error(`There is no scan ${excerpt(id)}.`);
  return toFindingFilter(query);
}

export function findingFiltersHelp(): string {
  const rows = Object.entries(FindingFilters.shape).map(([name, { description = '' }]) => [
    `  ${name}`,
    description,
  ]);
  return ['', 'Filters, each as NAME=VALUE:', ...table(rows)].join('\n');
}
