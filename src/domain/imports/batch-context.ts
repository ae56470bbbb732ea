/** What the writer of one batch knows about the import that it belongs to. */
export interface BatchContext {
  /** The scan or the enumeration. An import that has neither is a run of its own. */
  runId: string;
  receiptId: string;
  userId: string | null;
  isFromUploadKey: boolean;
  now: Date;
}

/** A record without a time, or with one in the future, was seen now, and says nothing new by that alone. */
export function timeOf(seenAt: Date | undefined, now: Date): { at: Date; isDated: boolean } {
  return seenAt && seenAt <= now ? { at: seenAt, isDated: true } : { at: now, isDated: false };
}
