// Requests and responses can be megabytes. Their sizes are known, so too much is refused before any is read.
import { createContextCache } from '@pothos/core';
import DataLoader from 'dataloader';
import { type EvidenceRef, type ExchangePart, findExchanges } from '../../domain/findings/finding-rows.js';
import { groupBy, indexBy } from '../../primitives/collections.js';
import { distinct } from '../../primitives/text.js';
import type { Context } from '../context.js';

interface Wanted {
  evidence: EvidenceRef;
  part: ExchangePart;
}

/** A statement's result is held several times over on its way. */
const MAX_BYTES_A_STATEMENT = 2 * 1024 * 1024;

const keyOf = ({ findingId, digest }: Pick<EvidenceRef, 'findingId' | 'digest'>): string =>
  findingId + digest;

function bytesOf(wanted: readonly Wanted[]): number {
  return wanted.reduce((sum, { evidence, part }) => sum + (evidence.byteCounts[part] ?? 0), 0);
}

function* slicesOf(pieces: Iterable<Wanted[]>): Iterable<Wanted[]> {
  let [slice, bytes] = [[] as Wanted[], 0];
  for (const piece of pieces) {
    if (slice.length > 0 && bytes + bytesOf(piece) > MAX_BYTES_A_STATEMENT) {
      yield slice;
      [slice, bytes] = [[], 0];
    }
    slice.push(...piece);
    bytes += bytesOf(piece);
  }
  yield slice;
}

const loaderIn = createContextCache(({ actor, budget }: Context) => {
  let isFirstBatch = true;
  /** Of the batches that are still being read, and so are not yet charged. */
  let comingBytes = 0;

  async function read(wanted: readonly Wanted[]): Promise<(string | null)[]> {
    const texts = new Map<Wanted, string>();
    for (const slice of slicesOf(groupBy(wanted, ({ evidence }) => keyOf(evidence)).values())) {
      const byPiece = groupBy(slice, ({ evidence }) => keyOf(evidence));
      const pieces = distinct(slice.map(({ evidence }) => evidence));
      for (const found of await findExchanges(actor.store, pieces, distinct(slice.map(({ part }) => part)))) {
        for (const each of byPiece.get(keyOf(found)) ?? [])
          texts.set(each, Buffer.from(found[each.part] ?? '', 'base64').toString());
      }
    }
    return wanted.map((each) => texts.get(each) ?? null);
  }

  return new DataLoader<Wanted, string | null>(
    async (wanted) => {
      const bytes = bytesOf(wanted);
      // What one finding holds can always be read, since no page is smaller.
      if (
        isFirstBatch &&
        wanted.every(({ evidence }) => evidence.findingId === wanted[0]?.evidence.findingId)
      ) {
        const once = bytesOf([...indexBy(wanted, ({ evidence, part }) => keyOf(evidence) + part).values()]);
        budget.adjust('answerBytes', once);
        budget.adjust('readBytes', 2 * once);
      }
      isFirstBatch = false;
      budget.requireRoom('answerBytes', comingBytes + bytes);
      comingBytes += bytes;
      return read(wanted).finally(() => (comingBytes -= bytes));
    },
    { cache: false },
  );
});

export function loadText(
  context: Context,
  evidence: EvidenceRef,
  part: ExchangePart,
): Promise<string | null> | null {
  return evidence.byteCounts[part] === null ? null : loaderIn(context).load({ evidence, part });
}
