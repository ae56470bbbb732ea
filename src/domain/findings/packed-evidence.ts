import type { RowOf } from '../../db/bulk-rows.js';
import type { EvidenceRecord } from '../../importers/findings/finding-record.js';
import { maskEvidence } from '../../importers/mask-evidence.js';
import { digestOfBytes } from '../../primitives/ids.js';

/** Evidence as it waits to be stored. Its exchange is outside the heap, where the collector need not copy it. */
export interface PackedEvidence {
  digest: string;
  columns: RowOf<'Evidence'>;
  /** Masks the same credentials in other text, like the finding's target. */
  maskText: (text: string) => string;
}

type Part = string | undefined;

function toBytes(parts: Part[]): { whole: Buffer; pieces: (Buffer | null)[] } {
  const whole = Buffer.allocUnsafe(parts.reduce((sum, part = '') => sum + Buffer.byteLength(part), 0));
  let end = 0;
  const pieces = parts.map((part) =>
    part === undefined ? null : whole.subarray(end, (end += whole.write(part, end))),
  );
  return { whole, pieces };
}

export function packEvidence(evidence: EvidenceRecord): PackedEvidence {
  const { request, response, curlCommand, secrets: _secrets, ...facts } = evidence;
  const given = toBytes([request, response, curlCommand]);
  const digest = digestOfBytes(
    JSON.stringify([facts, given.pieces.map((piece) => piece?.length)]),
    given.whole,
  );

  const { masked, maskText } = maskEvidence(evidence);
  const isSame =
    masked.request === request && masked.response === response && masked.curlCommand === curlCommand;
  const [sent, received, command] = (
    isSame ? given : toBytes([masked.request, masked.response, masked.curlCommand])
  ).pieces;
  return {
    digest,
    columns: Object.assign(masked, { digest, request: sent, response: received, curlCommand: command }),
    maskText,
  };
}
