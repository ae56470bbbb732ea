import { invalidInput } from '../../primitives/errors.js';
import { formatEndpoint, parseLocation, type Location } from '../../primitives/hosts.js';
import { excerpt, type JsonObject } from '../../primitives/text.js';
import { asPort, asText } from '../fields.js';
import { maskUrlPassword } from '../mask-credentials.js';

/** Current nuclei splits its input over `host`, `port` and `scheme`. Older versions leave it whole in `host`. */
function completeTarget(text: string, location: Location, result: JsonObject): string {
  if (location.scheme || location.port || location.path || result.type === 'dns') return text;
  const endpoint = formatEndpoint({ host: location.host, port: asPort(result.port) });
  const scheme = asText(result.scheme);
  return scheme && /^[a-z]+$/i.test(scheme) ? `${scheme}://${endpoint}` : endpoint;
}

export function readTarget(
  result: JsonObject,
  matchedAt: string | undefined,
): { target: string; scanned: Location } {
  if (result.type === 'file') throw invalidInput('a match in a local file names no host');
  const inputs = [asText(result.url), asText(result.host)].filter((input) => input !== undefined);
  const candidates = inputs.length > 0 || matchedAt === undefined ? inputs : [matchedAt];
  if (candidates[0] === undefined) throw invalidInput('no field names a target');

  for (const text of candidates) {
    const written = parseLocation(text);
    if (!written) continue;
    const target = completeTarget(text, written, result);
    return { target: maskUrlPassword(target), scanned: parseLocation(target) ?? written };
  }
  throw invalidInput(`the target ${excerpt(maskUrlPassword(candidates[0]))} is not a host or a URL`);
}
