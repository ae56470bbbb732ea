// Reads the request, response and curl command that a scanner recorded.
import { distinct } from '../../primitives/text.js';
import { type Bytes, fromText } from '../bytes.js';
import type { RetestedFinding } from '../check-types.js';
import { headerValues, type HttpResponse } from '../http/message.js';
import { withoutOrigin } from '../http/paths.js';
import { parseRawRequest } from '../http/raw-request.js';
import type { Pair } from '../template/model.js';

export interface StoredRequest {
  method: Bytes;
  /** With its query. */
  path: Bytes;
  headers: Pair[];
  body: Bytes;
}

type Recorded = Pick<RetestedFinding, 'evidenceRequest' | 'curlCommand'>;

/** These belong to the connection or the body's framing, and each client sets its own. */
const TRANSPORT_HEADER =
  /^(?:host|connection|proxy-connection|keep-alive|content-length|transfer-encoding|accept-encoding)$/i;
/** Every client sends these, with values of its own. */
export const CLIENT_HEADER = /^(?:user-agent|accept|accept-language|referer)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const SHELL_WORD = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs;
const CURL_HEADER_OPTIONS = new Map([
  ['-b', 'Cookie'],
  ['--cookie', 'Cookie'],
  ['-u', 'Authorization'],
  ['--user', 'Authorization'],
  ['--oauth2-bearer', 'Authorization'],
  ['-A', 'User-Agent'],
  ['--user-agent', 'User-Agent'],
]);
// No server takes more, and evidence can be megabytes of anything.
const MAX_HEADERS = 100;
const MAX_COMMAND_LENGTH = 256 * 1024;

/** Glacis writes `***MASKED***`, and nuclei's `-redact` writes `***`. */
export function isMasked(text: string): boolean {
  return text.includes('***');
}

/** Masked, or holding bytes that were not UTF-8 and so were replaced when the scanner wrote its JSON. */
export function isAltered(bytes: Bytes): boolean {
  return isMasked(bytes) || bytes.includes('\xef\xbf\xbd');
}

/** Undefined unless it is an HTTP request. */
export function storedRequestOf({ evidenceRequest = '' }: Recorded): StoredRequest | undefined {
  if (!/^\s*\S+ [^\n]{0,65536}HTTP\/\d/i.test(evidenceRequest.slice(0, 66_000))) return undefined;
  const { method, target, headers, body } = parseRawRequest(fromText(evidenceRequest.trimStart()));
  return { method, path: withoutOrigin(target) || '/', headers: headers.slice(0, MAX_HEADERS), body };
}

/** Undefined unless it is an HTTP response. Its body is as the scanner matched it: already decoded. */
export function storedResponseOf(text = ''): HttpResponse | undefined {
  const bytes = fromText(text.trimStart());
  const [statusLine, status] = /^HTTP\/[\d.]+ +(\d{3})[^\r\n]*/i.exec(bytes) ?? [];
  if (!statusLine) return undefined;
  const { headers, body } = parseRawRequest(bytes);
  const wasCompressed = headerValues(headers, 'content-encoding').length > 0;
  return { statusLine, status: Number(status), headers, body: { bytes: body }, wasCompressed, duration: 0 };
}

function unquoted(word: string): string {
  return word.replaceAll(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_whole, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replaceAll(/\\(["\\$`])/g, '$1') ?? '',
  );
}

function curlHeaders(command: string): Pair[] {
  const words = (fromText(command.slice(0, MAX_COMMAND_LENGTH)).match(SHELL_WORD) ?? []).map(unquoted);
  const lines = words.flatMap((option, index) => {
    const value = words[index + 1] ?? '';
    if (option === '-H' || option === '--header') return value;
    return CURL_HEADER_OPTIONS.has(option) ? `${CURL_HEADER_OPTIONS.get(option)}: ${value}` : [];
  });
  return parseRawRequest(['', ...lines.slice(0, MAX_HEADERS)].join('\n')).headers;
}

/** The headers of a recorded request that say who asks and for what. */
export function scanHeadersOf(recorded: Recorded, mayHaveRedirected: boolean): Pair[] {
  const sent = storedRequestOf(recorded)?.headers;
  // nuclei's command is that of the last hop, with the cookies and the Referer that redirects gave it.
  const shown = curlHeaders(recorded.curlCommand ?? '').filter(
    ([name]) => !(sent && mayHaveRedirected && /^(?:cookie|referer)$/i.test(name)),
  );
  const byName = new Map([...shown, ...(sent ?? [])].map((header) => [header[0].toLowerCase(), header]));
  return [...byName.values()].filter(
    ([name, value]) => HEADER_NAME.test(name) && !TRANSPORT_HEADER.test(name) && !value.includes('\r'),
  );
}

/** The word before each mask in a request's URL and body, as far as `sent` lacks it. A session in the path comes from the site. */
export function lackingParameters(recorded: Recorded, sent: Bytes): string[] {
  const stored = storedRequestOf(recorded);
  const text = stored
    ? `${stored.path}\n${stored.body}`
    : (recorded.curlCommand ?? '').replaceAll(/(?:-H|--header) +(?:'[^']*'|"[^"]*"|\S+)/g, '');
  const names = [...text.matchAll(/\*\*\*(?<=(?<![;\w-])([\w-]{1,80})[^\w*]{1,12}\*\*\*)/g)].map(
    ([, name = '']) => name,
  );
  return distinct(names)
    .slice(0, MAX_HEADERS)
    .filter((name) => !sent.includes(name));
}
