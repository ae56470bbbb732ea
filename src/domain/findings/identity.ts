import type { FindingRecord, MatchRecord } from '../../importers/findings/finding-record.js';
import { NO_PORT, parseLocation } from '../../primitives/hosts.js';
import { digestOf } from '../../primitives/ids.js';

/** nuclei's `randstr`, which differs on every run. */
const RANDOM_RUN = /(?<![a-z\d])[a-z\d]{27}(?![a-z\d])/gi;

/** These two run the same templates. Another tool's rule may have a template's id and mean something else. */
const TEMPLATE_TOOLS = new Set(['nuclei', 'glacis']);

function ruleOf({ tool, definition }: FindingRecord): string | string[] {
  return TEMPLATE_TOOLS.has(tool) ? definition.slug : [tool, definition.slug];
}

/** What makes two matches the same finding. Stored, so a change here needs a migration. */
export function fingerprintOf(match: MatchRecord): string {
  return digestOf(
    ruleOf(match),
    match.matcherName ?? match.extractorName ?? '',
    match.host,
    match.port ?? NO_PORT,
    (match.path ?? '/').replaceAll(RANDOM_RUN, '\0'),
    match.fuzzingParameter ?? '',
  );
}

function targetParts(target: string): unknown[] {
  const { scheme = '', host = target, port = NO_PORT, path = '' } = parseLocation(target) ?? {};
  return [scheme, host, port, path === '/' ? '' : path, /\?[^#]*/.exec(target)?.[0] ?? ''];
}

export function isSameTarget(first: string, second: string): boolean {
  return digestOf(...targetParts(first)) === digestOf(...targetParts(second));
}

/** The template and the scanned input: all that a line without a match says about what was checked. */
export function checkKeyOf(record: FindingRecord): string {
  return digestOf(ruleOf(record), ...targetParts(record.target));
}
