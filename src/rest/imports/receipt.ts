import { z } from 'zod';
import type { ReceiptFragment } from '../generated/operations.js';
import type { Draft } from '../route.js';
import { optionalText } from '../shapes.js';

export const Receipt = z.object({
  id: z.string().describe('The scan or enumeration, as the scanners expect. Else the receipt.'),
  receipt_id: z.string(),
  message: z.string(),
  warning: optionalText,
  read: z.int(),
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  skipped: z.int(),
  reopened: z.int(),
  fixed: z.int(),
  new_assets: z.int(),
  rejected_count: z.int(),
  rejected: z.array(z.object({ file: optionalText, line: z.int(), reason: z.string() })),
});

export function toReceipt(
  receipt: ReceiptFragment,
  id: string = receipt.id,
): Draft<z.output<typeof Receipt>> {
  const { message, warning, read, created, updated, unchanged, skipped, reopened, fixed, rejected } = receipt;
  return {
    id,
    receipt_id: receipt.id,
    message,
    warning,
    read,
    created,
    updated,
    unchanged,
    skipped,
    reopened,
    fixed,
    new_assets: receipt.newAssets,
    rejected_count: receipt.rejectedCount,
    rejected,
  };
}
