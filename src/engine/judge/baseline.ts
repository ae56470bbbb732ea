import { distinct } from '../../primitives/text.js';
import type { Attempt } from '../attempt.js';
import type { Baseline } from '../check-types.js';
import { Dialer } from '../dialer.js';
import type { Egress } from '../egress.js';
import { originOfTarget } from '../http/build-request.js';
import { isFromGateway } from '../http/response-doubts.js';
import { Doubt } from '../problems.js';
import { parseTarget } from '../target.js';
import { isRootRequest, startOf } from './answered.js';
import { isInTheWay } from './signs.js';
import { type Look, Site } from './site.js';

function baselineOf({ first, last }: Pick<Look, 'first' | 'last'>, madeUp?: Look): Baseline {
  return {
    ...first,
    signs: distinct([first.signs, last.signs].flatMap((signs) => signs ?? [])),
    madeUpPath: madeUp?.first,
  };
}

function withoutAnswer(error: unknown): undefined {
  if (error instanceof Doubt) return undefined;
  throw error;
}

/** One more request, with its redirects: for the root or, where the run has seen that, for a made-up path. */
export async function baselineAfterHit({ session }: Attempt, site: Site): Promise<Baseline | undefined> {
  const { visits = [] } = session.chains.find(({ isAtPlace }) => isAtPlace) ?? session.chains[0] ?? {};
  const [start, last] = [startOf(visits), visits.at(-1)?.page];
  if (!start?.page || !last) return undefined;
  const { origin } = start.request;
  if (!isRootRequest(start.request) || start.isPartial)
    return site.look(origin, '/').then(baselineOf, withoutAnswer);
  return baselineOf({ first: start.page, last }, await site.lookAtMadeUpPath(origin).catch(withoutAnswer));
}

/**
 * How the root of a URL's site answers now, and how a made-up path does. Undefined if it does not answer, or if
 * something stands in front of it: no match vouches for this moment, and such a page would excuse itself later.
 */
export async function takeBaseline(
  url: string,
  egress: Egress,
  signal: AbortSignal = new AbortController().signal,
): Promise<Baseline | undefined> {
  const target = parseTarget(url);
  if (target?.scheme !== 'http' && target?.scheme !== 'https') return undefined;
  const [site, origin] = [new Site(new Dialer(egress, signal, target.host)), originOfTarget(target)];
  const root = await site.look(origin, '/').catch(withoutAnswer);
  if (!root || [root.first, root.last].some((page) => isFromGateway(page.status) || isInTheWay(page)))
    return undefined;
  return baselineOf(root, await site.lookAtMadeUpPath(origin).catch(withoutAnswer));
}
