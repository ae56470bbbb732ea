import { formatBytes } from '../../primitives/limits.js';
import { toText } from '../bytes.js';
import { CHECK_LIMITS } from '../limits.js';
import type { Outcome } from '../matching/apply-operators.js';
import type { HttpBlock, Operators } from '../template/model.js';
import { type HttpExchange, urlOf } from './message.js';
import { withoutQuery } from './paths.js';

const WRONG_SCHEME = /plain HTTP|HTTP request to an HTTPS server|requires TLS/i;

/** Statuses that speak for a proxy, a rate limiter or a CDN rather than for the application. */
export function isFromGateway(status: number): boolean {
  return [407, 408, 429, 502, 503, 504].includes(status) || (status >= 520 && status <= 530);
}

export function isDenial(status: number): boolean {
  return status === 401 || status === 403;
}

/** Statuses by which a server says that it could not serve the request. Those of a gateway are doubted anyway. */
export function isFailure(status: number): boolean {
  return (status === 421 || status >= 500) && !isFromGateway(status);
}

function looksFor({ matchers }: Operators, status: number): boolean {
  const comparison = new RegExp(String.raw`status_code(?:_\d+)? *== *${status}\b`);
  return matchers.some(
    ({ type, terms, isNegative }) =>
      !isNegative &&
      terms.some((term) =>
        type === 'status' ? Number(term) === status : type === 'dsl' && comparison.test(term),
      ),
  );
}

function isRuledOutByStatus({ matchers, needsAllMatchers }: Operators, { matched }: Outcome): boolean {
  return needsAllMatchers && matchers.some(({ type }, index) => type === 'status' && !matched[index]);
}

/** Why a response that did not hit proves nothing. */
export function doubtAbout(
  { request, response }: HttpExchange,
  block: HttpBlock,
  outcome: Outcome,
): string | undefined {
  const { status, body } = response;
  const url = toText(withoutQuery(urlOf(request))).slice(0, 200);
  if (isFromGateway(status) && !looksFor(block.operators, status)) {
    return `${url} answered ${status}, so the request may not have reached the application. Retest when it answers normally.`;
  }
  if (status === 400 && request.origin.scheme === 'http' && WRONG_SCHEME.test(body.bytes.slice(0, 4096))) {
    return `${url} is a TLS port. Retest with an https target.`;
  }
  if (body.flaw === 'cut-short')
    return `The response from ${url} was truncated: it broke off before its end. Retest.`;
  if (body.flaw === 'undecodable')
    return `The response from ${url} could not be decompressed. Check by hand.`;
  if (body.flaw !== 'over-limit') return undefined;
  // Templates set a small max-size to sample big files, and an ordinary 404 page is longer than that.
  if (block.maxSize && isRuledOutByStatus(block.operators, outcome)) return undefined;
  const limit = block.maxSize
    ? `the template's max-size`
    : `the limit of ${formatBytes(CHECK_LIMITS.responseBytes)}`;
  return `The response from ${url} was truncated at ${limit}, and the rest was not checked. Check by hand.`;
}
