// Ways in which a retest can ask at another place than the scan did, and so miss what is still there.
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { formatEndpoint, parseLocation } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import { type Bytes, toText } from '../bytes.js';
import type { RetestedFinding } from '../check-types.js';
import { canReport } from '../results.js';
import type { Run } from '../run.js';
import { parseTarget, type Target } from '../target.js';
import type { HttpBlock } from '../template/model.js';
import type { Origin } from './message.js';
import { withoutQuery } from './paths.js';
import { parseRawRequest } from './raw-request.js';

/** One request of a check. */
export interface Visit {
  block: HttpBlock;
  origin: Origin;
  path: Bytes;
  hostHeader?: Bytes;
  /** Absent if no response came. */
  status?: number;
  /** Where its response redirected to, if the template did not follow. */
  unfollowed?: URL;
}

const TARGET_NAME = /^(?:BaseURL|RootURL|Hostname|Host|Port|Scheme|Path|File)$/;

/** Scanners escape and tidy a path in their own ways when they report it. */
function comparable(path: Bytes): string {
  return posix.normalize(`/${unescape(toText(withoutQuery(path)))}/`);
}

function parameterNames(query: Bytes): string[] {
  return [...new URLSearchParams(toText(query)).keys()];
}

function notLookedUnder(found: Target, basePath: string): string {
  const base = `${found.scheme}://${formatEndpoint(found)}${basePath}`;
  return `The finding was made under ${excerpt(base)}, where the retest did not look. Retest with that as the target.`;
}

/** Whether this part of the block's URLs is the same in every run. */
function hasFixedUrls({ requests, combinations }: HttpBlock, partOf: (url: Bytes) => Bytes): boolean {
  const isFixed = (name: string): boolean =>
    TARGET_NAME.test(name) ||
    combinations.every((payloads) => payloads.some(([key, value]) => key === name && !value.includes('{{')));
  return requests.every((request) => {
    const url = request.form === 'path' ? request.url : parseRawRequest(request.text).target;
    const rest = url.replaceAll(/\{\{(\w+)\}\}/g, (marker, name: string) => (isFixed(name) ? '' : marker));
    return !/\{\{|\xa7/.test(partOf(rest));
  });
}

function lostBaseDoubt(found: Target, visits: Visit[]): string | undefined {
  const paths = visits.map(({ path }) => withoutQuery(path));
  const suffix = paths.includes(found.path)
    ? undefined
    : paths.find((path) => path.length > 1 && found.path.endsWith(path));
  const basePath = suffix ? found.path.slice(0, -suffix.length).replace(/\/$/, '') : '';
  return paths.length > 0 && basePath === '' ? undefined : notLookedUnder(found, toText(basePath));
}

/** The scanner's own word on its input's path, which holds even where a redirect hides it from the URL. */
function scannedPathDoubt(
  { scannedPath }: RetestedFinding,
  found: Target,
  visits: Visit[],
): string | undefined {
  if (!scannedPath?.startsWith('/')) return undefined;
  const isUnder = (path: Bytes): boolean => comparable(path).startsWith(comparable(scannedPath));
  if (visits.length === 0 || !isUnder(found.path) || visits.some(({ path }) => isUnder(path)))
    return undefined;
  return notLookedUnder(found, withoutQuery(scannedPath));
}

/** The template has changed, or the scan followed a redirect or had a path or query that the target lacks. */
function unaskedDoubt(run: Run, found: Target, visits: Visit[]): string | undefined {
  const deciding = run.template.blocks
    .filter((block) => block.protocol === 'http')
    .filter(({ operators }) => canReport(operators, run.finding));
  const areAllKnown = (partOf: (url: Bytes) => Bytes): boolean =>
    deciding.every((block) => visits.some((visit) => visit.block === block) && hasFixedUrls(block, partOf));
  const atPath = visits.filter(({ path }) => comparable(path) === comparable(found.path));
  const asked = new Set(atPath.flatMap(({ path }) => parameterNames(path.slice(withoutQuery(path).length))));
  const isMissed =
    atPath.length === 0
      ? // A finding that only repeats its target does not say which request made it.
        comparable(found.path) !== comparable(run.target.path) && areAllKnown(withoutQuery)
      : parameterNames(found.query).some((name) => !asked.has(name)) && areAllKnown((url) => url);
  if (!isMissed) return undefined;
  const place = `${toText(found.path) || '/'}${found.query && '?…'}`;
  return `The finding was made at ${excerpt(place)}, which the retest did not ask for. The template may have changed, or the scan had another target or followed a redirect. Scan again, or check by hand.`;
}

/** A site that has moved, to https for one, has taken its weaknesses along. */
function movedDoubt(found: Target, visits: Visit[]): string | undefined {
  const path = comparable(found.path);
  const moved = visits
    .filter((visit) => comparable(visit.path) === path)
    .map(({ unfollowed }) => unfollowed)
    .find((url) => {
      const next = url && comparable(url.pathname) === path ? parseLocation(url.origin) : undefined;
      return next && (next.scheme !== found.scheme || formatEndpoint(next) !== formatEndpoint(found));
    });
  return (
    moved &&
    `The finding's URL now redirects to the same path at ${excerpt(moved.origin)}, where the retest did not look. Retest with that as the target, and set the status by hand.`
  );
}

function virtualHostDoubt(finding: RetestedFinding, found: Target, visits: Visit[]): string | undefined {
  const { headers } = parseRawRequest(finding.evidenceRequest ?? '');
  const scanned = parseLocation(headers.find(([name]) => name.toLowerCase() === 'host')?.[1] ?? '')?.host;
  // A template that writes a Host of its own may put a random name in it.
  const hasOwnHost = visits.some(
    ({ origin, hostHeader }) => hostHeader && parseLocation(hostHeader)?.host !== origin.host,
  );
  if (!scanned || scanned === found.host || hasOwnHost) return undefined;
  return `The finding was made with the Host header ${excerpt(scanned)}, which the retest lacks, so another site may have answered. Retest with that name as the target, or check by hand.`;
}

export function placeDoubt(run: Run, visits: Visit[]): string | undefined {
  const { finding, target, template } = run;
  const found = parseTarget(finding?.matchedAt ?? '');
  const toHost = visits.filter(({ origin }) => origin.host === found?.host);
  if (!finding || !found?.scheme?.startsWith('http') || toHost.length === 0) return undefined;
  const toPort = toHost.filter(({ origin }) => origin.port === found.port);
  // After a redirect, a finding's URL says nothing about the scan's target.
  const mayHaveRedirected = template.blocks.some(
    (block) => block.protocol === 'http' && block.redirects !== 'none',
  );
  return (
    (mayHaveRedirected && target.scheme ? undefined : lostBaseDoubt(found, toPort)) ??
    scannedPathDoubt(finding, found, toPort) ??
    movedDoubt(found, toPort) ??
    (mayHaveRedirected ? undefined : unaskedDoubt(run, found, toPort)) ??
    virtualHostDoubt(finding, found, toHost)
  );
}
