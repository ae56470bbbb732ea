// The second round of masking. It comes after a piece of evidence has got its digest, and a match its identity,
// so its rules can change without making an old file news.
import { distinct } from '../primitives/text.js';
import {
  HARMLESS_HEADER,
  isCredentialName,
  isDistinctive,
  isReceivedCredential,
  isSentCredential,
  looksRandom,
} from './credential-signs.js';
import { type Exchange, MASK, maskWithin, RESPONSE_HEAD } from './mask-credentials.js';
import { maskParameters, maskUrls } from './mask-parameters.js';

/** An exchange that `maskExchange` has been through, and where it took place. */
export interface PlacedExchange extends Exchange {
  matchedAt?: string;
  reportedHost?: string;
  reportedPath?: string;
}

export interface Masking<Evidence> {
  masked: Omit<Evidence, 'secrets'>;
  /** For other text about the same exchange, like its target or path. */
  maskText: (text: string) => string;
}

const NAME = String.raw`(?!(?:${HARMLESS_HEADER})\s*:)([\w.-]{1,80})`;
const HEADER_LINE = new RegExp(String.raw`\n${NAME}[ \t]*:[ \t]*(\S.*(?:\r?\n[ \t]+\S.*){0,100})`, 'gi');
const CURL_HEADERS = [
  String.raw`'${NAME}\s*:\s*([^']*(?:'(?:\\'|"'")'[^']*){0,1000})`,
  String.raw`"${NAME}\s*:\s*([^"\\]*(?:\\.[^"\\]*){0,1000})`,
  String.raw`${NAME}:([^\s'"]+)`,
].map((word) => new RegExp(String.raw`(?:-H|--header)\s*\$?${word}`, 'gi'));

// Each one costs a pass over the response.
const MAX_ECHOES = 100;

function maskHeaders(
  text: string,
  pattern: RegExp,
  isCredential: typeof isSentCredential,
  found: string[],
): string {
  // Most text has none, and finding that out is several times cheaper than replacing nothing.
  if (text.search(pattern) === -1) return text;
  return text.replaceAll(pattern, (whole, name: string, value: string) => {
    if (value === '' || value === MASK || !isCredential(name, value.trimEnd())) return whole;
    found.push(value);
    return whole.slice(0, -value.length) + MASK;
  });
}

function maskHead(head: string, found: string[]): string {
  return maskUrls(maskHeaders(head, HEADER_LINE, isReceivedCredential, found), found);
}

/** What may be repeated of a header's value: it without its scheme, a cookie's value, a password. */
function partsOf(secret: string): string[] {
  const [, basic] = /^basic +(\S+)/i.exec(secret) ?? [];
  const login = basic ? Buffer.from(basic, 'base64').toString() : secret;
  const parts = secret.split(/[\s;,]+/, MAX_ECHOES).flatMap((part) => {
    const [, name, value = part] = /^([^=]*)="?([^="][^"]*)/.exec(part) ?? [];
    // A cookie may also hold a language or a page.
    return name === undefined || isCredentialName(name) || looksRandom(value) ? value : [];
  });
  return [...parts, /^[^\s:]*:(?!\/\/)(.+)/.exec(login)?.[1] ?? ''];
}

function spellingsOf(secret: string): string[] {
  const decoded = unescape(secret);
  return [
    secret,
    decoded,
    encodeURIComponent(decoded.toWellFormed()),
    decoded.replaceAll('/', String.raw`\/`),
  ];
}

function echoMasker(secrets: string[], matchedAt = ''): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const site = /^(?:\w+:\/\/)?[^/?#]*/.exec(matchedAt)?.[0] ?? '';
  const values = distinct(distinct(secrets).slice(0, MAX_ECHOES).flatMap(partsOf));
  const echoes = distinct(
    values
      .filter((value) => isDistinctive(value) && !value.includes(MASK) && !site.includes(value))
      .slice(0, MAX_ECHOES)
      .flatMap(spellingsOf),
  ).toSorted((first, second) => second.length - first.length);
  return (text) => echoes.reduce((masked, echo) => masked.replaceAll(echo, MASK), text);
}

/** A function of its own, so that whoever keeps the result does not keep the exchange alive. */
function textMasker(maskEchoes: (text: string) => string): (text: string) => string {
  return (text) => maskEchoes(maskUrls(text));
}

/** Masks the headers and parameters that look like credentials, and every echo of one. */
export function maskEvidence<Evidence extends PlacedExchange>({
  secrets = [],
  ...evidence
}: Evidence): Masking<Evidence> {
  const found = [...secrets];
  const maskRequest = (text: string): string =>
    maskParameters(maskHeaders(text, HEADER_LINE, isSentCredential, found), found);
  const request = evidence.request && maskRequest(evidence.request);
  const curlCommand =
    evidence.curlCommand &&
    maskParameters(
      CURL_HEADERS.reduce(
        (command, pattern) => maskHeaders(command, pattern, isSentCredential, found),
        evidence.curlCommand,
      ),
      found,
    );
  const matchedAt = evidence.matchedAt && maskUrls(evidence.matchedAt, found);
  const response = evidence.response?.replaceAll(RESPONSE_HEAD, (head) => maskHead(head, found));
  // An out-of-band interaction is a raw exchange of its own.
  const details = evidence.details && maskWithin(evidence.details, (text) => maskHead(text, []));

  const maskEchoes = echoMasker(found, matchedAt);
  const maskText = textMasker(maskEchoes);
  const masked = Object.assign(evidence, {
    request: request && maskEchoes(request),
    response: response && maskEchoes(response),
    curlCommand: curlCommand && maskEchoes(curlCommand),
    matchedAt: matchedAt && maskEchoes(matchedAt),
    reportedHost: evidence.reportedHost && maskText(evidence.reportedHost),
    reportedPath: evidence.reportedPath && maskText(evidence.reportedPath),
    extractedResults: evidence.extractedResults?.map(maskEchoes),
    error: evidence.error && maskText(evidence.error),
    details: details && maskWithin(details, maskEchoes),
  });
  return { masked, maskText };
}
