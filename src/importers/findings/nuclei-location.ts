import { invalidInput } from '../../primitives/errors.js';
import { formatEndpoint, type Location, parseLocation } from '../../primitives/hosts.js';
import { excerpt, type JsonObject } from '../../primitives/text.js';
import { asPort, asText } from '../fields.js';
import { maskUrlPassword } from '../mask-credentials.js';
import { maskUrls } from '../mask-parameters.js';

/** Current nuclei splits its input over `host`, `port` and `scheme`. Older versions leave it whole in `host`. */
function completeTarget(text: string, location: Location, result: JsonObject): string {
  if (location.scheme || location.port || location.path || result.type === 'dns') return text;
  const endpoint = formatEndpoint({ host: location.host, port: asPort(result.port) });
  const scheme = asText(result.scheme);
  return scheme && /^[a-z]+$/i.test(scheme) ? `${scheme}://${endpoint}` : endpoint;
}

/** With `-passive`, nuclei reads saved responses, and reports the file's name where a URL would be. */
function isInLocalFile({ type }: JsonObject, inputs: string[], matchedAt: string | undefined): boolean {
  const isHttp = type === 'http' || type === 'offline-http';
  const isFileName = matchedAt !== undefined && !/:\/\/|:\d+(?:\/|$)/.test(matchedAt);
  return type === 'file' || (isHttp && isFileName && inputs.every((input) => input === matchedAt));
}

export function readTarget(
  result: JsonObject,
  matchedAt: string | undefined,
): { target: string; scanned: Location } {
  const inputs = [asText(result.url), asText(result.host)].filter((input) => input !== undefined);
  if (isInLocalFile(result, inputs, matchedAt)) throw invalidInput('a match in a local file names no host');
  // Where the input is damaged, the site of the match stands in for it.
  const standIn =
    inputs.length > 0 ? /^[a-z]+:\/\/[^/?#]+|^[^/?#]+:\d+$/i.exec(matchedAt ?? '')?.[0] : matchedAt;
  const candidates = standIn === undefined ? inputs : [...inputs, standIn];
  if (candidates[0] === undefined) throw invalidInput('no field names a target');

  for (const text of candidates) {
    const written = parseLocation(text);
    if (!written) continue;
    const target = completeTarget(text, written, result);
    return { target: maskUrlPassword(target), scanned: parseLocation(target) ?? written };
  }
  throw invalidInput(`the target ${excerpt(maskUrls(candidates[0]))} is not a host or a URL`);
}
