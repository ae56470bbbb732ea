// Ways in which a retest can differ from the scan that made the finding, and so miss what is still there.
import { formatEndpoint } from '../../primitives/hosts.js';
import { distinct, excerpt } from '../../primitives/text.js';
import { toText } from '../bytes.js';
import type { RetestedFinding } from '../check-types.js';
import { parseTarget, type Target } from '../target.js';
import type { HttpRequest } from './message.js';
import { withoutQuery } from './paths.js';

const MASKED_HEADER = /^([\w-]+)[ \t]*:[ \t]*\*\*\*MASKED\*\*\*/gm;
const CHECK_BY_HAND = 'so a miss proves nothing. Scan again with the credentials, or check by hand.';

/** `sentHeaders` holds the lower-case names of the headers that the template itself supplied. */
export function credentialDoubt(
  finding: RetestedFinding | undefined,
  target: Target,
  sentHeaders: Set<string>,
): string | undefined {
  if (target.hasLogin)
    return `The target's URL holds credentials, which Glacis does not send, ${CHECK_BY_HAND}`;
  if (!finding?.hadCredentials) return undefined;
  const masked = distinct(
    [...(finding.evidenceRequest ?? '').matchAll(MASKED_HEADER)].map(([, name = '']) => name),
  );
  const lacking = masked.filter((name) => !sentHeaders.has(name.toLowerCase()));
  if (masked.length > 0 && lacking.length === 0) return undefined;
  const names = lacking.length > 0 ? ` (${lacking.join(', ')})` : '';
  return `The finding was made with credentials${names} that the retest lacks, ${CHECK_BY_HAND}`;
}

/** Notices a target that has lost the port or the base path of the original scan. */
export function locationDoubt(
  finding: RetestedFinding | undefined,
  requests: Pick<HttpRequest, 'origin' | 'path'>[],
): string | undefined {
  const found = parseTarget(finding?.matchedAt ?? '');
  const toHost = requests.filter(({ origin }) => origin.host === found?.host);
  if (!found?.scheme?.startsWith('http') || toHost.length === 0) return undefined;
  const paths = toHost
    .filter(({ origin }) => origin.port === found.port)
    .map(({ path }) => withoutQuery(path));
  const suffix = paths.includes(found.path)
    ? undefined
    : paths.find((path) => path.length > 1 && found.path.endsWith(path));
  const basePath = suffix ? found.path.slice(0, -suffix.length).replace(/\/$/, '') : '';
  if (paths.length > 0 && basePath === '') return undefined;
  const base = `${found.scheme}://${formatEndpoint(found)}${toText(basePath)}`;
  return `The finding was made under ${excerpt(base)}, where the retest did not look. Retest with that as the target.`;
}
