// The first round of masking. Evidence gets its digest after it, so a change here makes every stored piece look new.
import { invalidInput } from '../primitives/errors.js';
import { isJsonObject, type JsonObject } from '../primitives/text.js';
import { looksRandom } from './credential-signs.js';

export const MASK = '***MASKED***';

const SECRET_HEADER = String.raw`(?:[\w-]{0,40}(?:authorization|api[-_]?key|token|secret|subscription-key)|cookie2?|x-pdcp-key|x-auth(?:-key)?)`;

// A header's value runs on over folded lines.
const HEADER_LINE = new RegExp(String.raw`^(${SECRET_HEADER}[ \t]*:[ \t]*)(\S.*(?:\r?\n[ \t]+\S.*)*)`, 'gim');
// The cookie's name and attributes stay, since findings about cookie flags need them.
const SET_COOKIE_LINE = /^(set-cookie2?[ \t]*:[ \t]*(?:[^=;\r\n]*=)?)([^;\r\n]+)/gim;
// Starting at fixed text lets the matcher skip through a long body.
export const RESPONSE_HEAD: RegExp = /HTTP\/(?<=^HTTP\/)\d.*(?:\r?\n.+){1,1000}/gm;

// In a shell word a quote is written '\'' or \". Matching up to the closing quote must step over both.
const SINGLE_QUOTED = String.raw`[^']*(?:'(?:\\'|"'")'[^']*)*`;
const DOUBLE_QUOTED = String.raw`[^"\\]*(?:\\.[^"\\]*)*`;
const CURL_HEADER = String.raw`(?:-H|--header)\s*\$?`;
const CURL_SECRET_OPTION = String.raw`\s(?:-b|--cookie|-u|--user|--oauth2-bearer)\s+`;
const CURL_SECRETS = [
  String.raw`(${CURL_HEADER}'${SECRET_HEADER}\s*:\s*|${CURL_SECRET_OPTION}')(${SINGLE_QUOTED})`,
  String.raw`(${CURL_HEADER}"${SECRET_HEADER}\s*:\s*|${CURL_SECRET_OPTION}")(${DOUBLE_QUOTED})`,
  String.raw`(${CURL_HEADER}${SECRET_HEADER}:|${CURL_SECRET_OPTION})([^\s'"]+)`,
].map((pattern) => new RegExp(pattern, 'gi'));

// Shorter values would match by chance, and looking for more of them costs a pass over the response each.
const SHORTEST_ECHO = 12;
const MOST_ECHOES = 20;

export function maskUrlPassword(text: string, found?: string[]): string {
  if (!text.includes('@')) return text;
  return text.replaceAll(
    /(:\/\/[^\s/?#:']{0,256}:)([^\s/?#']{1,1024})@/g,
    (_whole, start: string, password: string) => {
      found?.push(password);
      return `${start}${MASK}@`;
    },
  );
}

function maskHeaders(head: string, found: string[]): string {
  const mask = (_whole: string, name: string, value: string): string => {
    found.push(value);
    return name + MASK;
  };
  return head
    .replaceAll(HEADER_LINE, mask)
    .replaceAll(SET_COOKIE_LINE, (whole, name: string, value: string) =>
      looksRandom(value) ? mask(whole, name, value) : name + MASK,
    );
}

function maskValue(value: unknown, mask: (text: string) => string): unknown {
  if (typeof value === 'string') return mask(value);
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  return isJsonObject(value) ? maskWithin(value, mask) : value;
}

/** Masks every string of an object, at any depth. */
export function maskWithin(object: JsonObject, mask: (text: string) => string): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, maskValue(value, mask)]));
}

/** What was sent and received, and what the scanner made of it. */
export interface Exchange {
  request?: string;
  response?: string;
  curlCommand?: string;
  extractedResults?: string[];
  error?: string;
  details?: JsonObject;
  /** What the first round took out, for `maskEvidence` to find the echoes of. It is never stored. */
  secrets?: string[];
}

function maskParts({ request, response, curlCommand, extractedResults, error, details }: Exchange): Exchange {
  const found: string[] = [];
  const secrets = new Set<string>();
  const maskSent = (_whole: string, name: string, value: string): string => {
    found.push(value);
    // A page that repeats a credential often leaves out "Bearer" or the cookie's name.
    for (const part of value.split(/[\s;]+/, MOST_ECHOES)) secrets.add(part.replace(/^[^=]*=(?=[^=])/, ''));
    return name + MASK;
  };

  const maskedRequest = request && maskUrlPassword(request.replaceAll(HEADER_LINE, maskSent), found);
  const maskedCommand =
    curlCommand &&
    maskUrlPassword(
      CURL_SECRETS.reduce((command, pattern) => command.replaceAll(pattern, maskSent), curlCommand),
      found,
    );

  const echoes = [...secrets].filter((secret) => secret.length >= SHORTEST_ECHO).slice(0, MOST_ECHOES);
  const maskEchoes = (text: string): string =>
    echoes.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  return {
    request: maskedRequest,
    response: response && maskEchoes(response.replaceAll(RESPONSE_HEAD, (head) => maskHeaders(head, found))),
    curlCommand: maskedCommand,
    extractedResults: extractedResults?.map(maskEchoes),
    error: error && maskEchoes(maskUrlPassword(error)),
    // An out-of-band interaction is a raw exchange of its own.
    details: details && maskWithin(details, (text) => maskEchoes(maskUrlPassword(maskHeaders(text, [])))),
    secrets: found,
  };
}

/** Masks authorization, cookie and API-key values, also wherever the rest repeats them. */
export function maskExchange(exchange: Exchange): Exchange {
  try {
    return maskParts(exchange);
  } catch (error) {
    // Millions of folds or escapes in one value exhaust the pattern matcher's stack.
    throw error instanceof RangeError ? invalidInput('a credential is too long to be masked') : error;
  }
}
