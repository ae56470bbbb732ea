import { type Location, parseLocation } from '../../primitives/hosts.js';
import type { EvidenceRecord, MatchRecord } from './finding-record.js';

export type MatchPlace = Pick<MatchRecord, 'host' | 'port' | 'path' | 'asset'>;

/**
 * Where a finding lies, and what that shows of its asset. A match on somebody else's host, as after a redirect,
 * is filed under the host that was scanned, and says nothing of that one's address.
 */
export function placeMatch(
  scanned: Location,
  { matchedAt, ip }: Pick<EvidenceRecord, 'matchedAt' | 'ip'>,
  reportedPort?: number,
): MatchPlace {
  const matched = matchedAt === undefined ? undefined : parseLocation(matchedAt);
  const isElsewhere = matched !== undefined && matched.host !== scanned.host;
  const { host, port = reportedPort, path, scheme } = matched && !isElsewhere ? matched : scanned;
  const isWeb = scheme === 'http' || scheme === 'https';
  const type = isWeb ? 'HTTP' : port ? 'PORT' : 'DNS';
  return {
    host,
    port,
    path,
    asset: { type, scheme: isWeb ? scheme : undefined, ip: isElsewhere ? undefined : ip },
  };
}
