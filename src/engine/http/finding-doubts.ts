// Ways in which a retest can differ from the scan that made the finding, and so miss what is still there.
import { distinct } from '../../primitives/text.js';
import type { RetestedFinding } from '../check-types.js';
import type { Target } from '../target.js';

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
