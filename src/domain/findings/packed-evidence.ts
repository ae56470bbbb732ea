import type { RowOf } from '../../db/bulk-rows.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { digestOfBytes } from '../../primitives/ids.js';

/** Evidence as it waits to be stored. Its exchange is outside the heap, where the collector need not copy it. */
export interface PackedEvidence {
  digest: string;
  columns: RowOf<'Evidence'>;
}

export function packEvidence({ request, response, curlCommand, ...facts }: EvidenceRecord): PackedEvidence {
  const parts = [request, response, curlCommand];
  const lengths = parts.map((part) => (part === undefined ? null : Buffer.byteLength(part)));
  const exchange = Buffer.allocUnsafe(lengths.reduce<number>((sum, length) => sum + (length ?? 0), 0));
  let end = 0;
  const [sent, received, command] = parts.map((part) =>
    part === undefined ? null : exchange.subarray(end, (end += exchange.write(part, end))),
  );
  const digest = digestOfBytes(JSON.stringify([facts, lengths]), exchange);
  return {
    digest,
    columns: Object.assign(facts, { digest, request: sent, response: received, curlCommand: command }),
  };
}
