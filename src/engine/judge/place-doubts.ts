// Ways in which a retest can ask at another place than the scan did, and so miss what is still there.
import { formatEndpoint, parseLocation } from '../../primitives/hosts.js';
import { excerpt } from '../../primitives/text.js';
import { type Bytes, toText } from '../bytes.js';
import type { RetestedFinding } from '../check-types.js';
import { headerValues, type HttpRequest } from '../http/message.js';
import { queryOf, withoutQuery } from '../http/paths.js';
import type { Visit } from '../http/session.js';
import { decidingBlocks } from '../results.js';
import type { Run } from '../run.js';
import { parseTarget, type Target } from '../target.js';
import type { Pair } from '../template/model.js';
import { comparable, followsRedirects, isAtPath } from './place.js';
import { storedRequestOf } from './stored-exchange.js';

function parameterNames(query: Bytes): string[] {
  return [...new URLSearchParams(toText(query)).keys()];
}

function notLookedUnder(found: Target, basePath: string): string {
  const base = `${found.scheme}://${formatEndpoint(found)}${basePath}`;
  return `The finding was made under ${excerpt(base)}, where the retest did not look. Retest with that as the target.`;
}

function lostBaseDoubt(found: Target, visits: Visit[]): string | undefined {
  const paths = visits.map(({ request }) => withoutQuery(request.path));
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
  if (visits.length === 0 || !isUnder(found.path) || visits.some(({ request }) => isUnder(request.path)))
    return undefined;
  return notLookedUnder(found, withoutQuery(scannedPath));
}

/** False where `flow` ended the run before a block that can give the finding. */
export function hasRunEveryBlock({ template, finding }: Run, visits: Visit[]): boolean {
  return decidingBlocks(template, finding).every(
    (block) => block.protocol !== 'http' || visits.some((visit) => visit.block === block),
  );
}

function hasVaryingParameterName({ path, varying = [] }: HttpRequest): boolean {
  const names = parameterNames(queryOf(path));
  return varying.some((value) => names.some((name) => name.includes(value) || value.includes(`${name}=`)));
}

/** The template has changed, or the scan followed a redirect or had a path or query that the target lacks. */
function unaskedDoubt(run: Run, found: Target, visits: Visit[]): string | undefined {
  const atPath = visits.filter(({ request }) => isAtPath(request, found.path));
  const asked = new Set(atPath.flatMap(({ request }) => parameterNames(queryOf(request.path))));
  const isMissed =
    atPath.length === 0
      ? // A finding that only repeats its target does not say which request made it.
        comparable(found.path) !== comparable(run.target.path) && hasRunEveryBlock(run, visits)
      : parameterNames(found.query).some((name) => !asked.has(name)) &&
        !atPath.some(({ request }) => hasVaryingParameterName(request));
  if (!isMissed) return undefined;
  const place = `${toText(found.path) || '/'}${found.query && '?…'}`;
  return `The finding was made at ${excerpt(place)}, which the retest did not ask for. The template may have changed, or the scan had another target or followed a redirect. Scan again, or check by hand.`;
}

function virtualHostDoubt(finding: RetestedFinding, visits: Visit[], ownHosts: string[]): string | undefined {
  const hostIn = (headers: Pair[] = []): string | undefined =>
    parseLocation(headerValues(headers, 'host').at(-1) ?? '')?.host;
  const scanned = hostIn(storedRequestOf(finding)?.headers);
  // A template that writes a Host of its own may put a random name in it.
  const hasOwnHost = visits.some(
    ({ request: { origin, headers } }) =>
      headerValues(headers, 'host').length > 0 && hostIn(headers) !== origin.host,
  );
  if (!scanned || ownHosts.includes(scanned) || hasOwnHost) return undefined;
  return `The finding was made with the Host header ${excerpt(scanned)}, which the retest lacks, so another site may have answered. Retest with that name as the target, or check by hand.`;
}

/** `formerHosts` are those that redirected the retest to this target. */
export function placeDoubt(run: Run, visits: Visit[], formerHosts: string[]): string | undefined {
  const { finding, target, template } = run;
  const found = parseTarget(finding?.matchedAt ?? '');
  const toHost = visits.filter(({ request }) => request.origin.host === found?.host);
  if (!finding || !found?.scheme?.startsWith('http') || toHost.length === 0) return undefined;
  // The judge follows a site that has moved, so a redirect to the finding's port is as good as asking there.
  const toPort = toHost.filter(({ request, redirect }) =>
    [request.origin.port, redirect && parseLocation(redirect.origin)?.port].includes(found.port),
  );
  // After a redirect, a finding's URL says nothing about the scan's target.
  const mayHaveRedirected = followsRedirects(template);
  return (
    (mayHaveRedirected && target.scheme ? undefined : lostBaseDoubt(found, toPort)) ??
    scannedPathDoubt(finding, found, toPort) ??
    (mayHaveRedirected ? undefined : unaskedDoubt(run, found, toPort)) ??
    virtualHostDoubt(finding, toHost, [found.host, target.host, ...formerHosts])
  );
}
