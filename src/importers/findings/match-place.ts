import { getDomain } from 'tldts';
import { type Location, parseLocation } from '../../primitives/hosts.js';
import { storableText } from '../../primitives/text.js';
import type { EvidenceRecord, MatchRecord } from './finding-record.js';

export type MatchPlace = Pick<MatchRecord, 'host' | 'port' | 'path' | 'asset'>;

const TLS_PORT = 443;

/** The port of a match that names none. Older scanners leave it in the target, or do not say that it was 443. */
export function impliedPort(
  protocol: string | undefined,
  scanned: Location,
  reportedPort?: number,
): number | undefined {
  const scannedPort = scanned.hasExplicitPort ? scanned.port : undefined;
  if (protocol === 'ssl') return reportedPort ?? scannedPort ?? TLS_PORT;
  return reportedPort ?? (protocol === 'tcp' || protocol === 'network' ? scannedPort : undefined);
}

/** A match on another host follows a redirect, or is a third party's answer. Only a redirect has a path of ours. */
function pathBeforeRedirect(scanned: Location, matched: Location, request = ''): string | undefined {
  const [, path, host] = /^[A-Z]+ (\/[^\s?#]*)[^]*?\nhost: *(\S+)/i.exec(request.slice(0, 8192)) ?? [];
  const asked = path && parseLocation(host ?? '')?.host === scanned.host ? storableText(path) : undefined;
  const domain = getDomain(scanned.host);
  if (domain && domain === getDomain(matched.host)) return asked ?? matched.path;
  // Another domain serves our file only if the redirect kept its path.
  return asked && matched.path?.endsWith(asked) ? asked : undefined;
}

/**
 * Where a finding lies, and what that shows of its asset. A match on somebody else's host, as after a redirect,
 * is filed under the host that was scanned, and says nothing of that one's address.
 */
export function placeMatch(
  scanned: Location,
  { matchedAt, ip, request }: Pick<EvidenceRecord, 'matchedAt' | 'ip' | 'request'>,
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
    path: (isElsewhere && pathBeforeRedirect(scanned, matched, request)) || path,
    asset: { type, scheme: isWeb ? scheme : undefined, ip: isElsewhere ? undefined : ip },
  };
}
