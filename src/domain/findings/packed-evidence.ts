import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { digestOfBytes } from '../../primitives/ids.js';

/** Evidence as it waits to be stored. Its exchange is outside the heap, where the collector need not copy it. */
export interface PackedEvidence {
  digest: string;
  facts: Omit<EvidenceRecord, 'request' | 'response' | 'curlCommand'>;
  /** The request, the response and the curl command, end to end. */
  exchange: Buffer;
  /** Of those three, in bytes. Null for one that is absent. */
  lengths: (number | null)[];
}

export function packEvidence({ request, response, curlCommand, ...facts }: EvidenceRecord): PackedEvidence {
  const parts = [request, response, curlCommand];
  const lengths = parts.map((part) => (part === undefined ? null : Buffer.byteLength(part)));
  const exchange = Buffer.allocUnsafe(lengths.reduce<number>((sum, length) => sum + (length ?? 0), 0));
  parts.reduce((offset, part = '') => offset + exchange.write(part, offset), 0);
  return { digest: digestOfBytes(JSON.stringify([facts, lengths]), exchange), facts, exchange, lengths };
}
