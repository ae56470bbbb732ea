// Every record is a function of its kind and number, so that any of them can be made again without the others.
import { hash } from 'node:crypto';

export interface Random {
  /** From 0 up to, but without, `bound`. */
  below(bound: number): number;
  /** The same, with small numbers far more often: a hundredth of them come up a fifth of the time. */
  skewed(bound: number): number;
  chance(share: number): boolean;
  pick<Item>(items: readonly Item[]): Item;
  favour<Item>(items: readonly Item[]): Item;
}

export function itemAt<Item>(items: readonly Item[], index: number): Item {
  return items[index % items.length] as Item;
}

export function randomFor(kind: string, index: number): Random {
  let state = hash('md5', `${kind} ${index}`, 'buffer').readUInt32LE() || 1;
  const next = (): number => {
    // Marsaglia's 32-bit xorshift.
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const below = (bound: number): number => Math.floor(next() * bound);
  const skewed = (bound: number): number => Math.floor(next() ** 3 * bound);
  return {
    below,
    skewed,
    chance: (share) => next() < share,
    pick: (items) => itemAt(items, below(items.length)),
    favour: (items) => itemAt(items, skewed(items.length)),
  };
}

const SYLLABLES = 'ka lo mi ne su ta vo ri be du fa go hi ju pe zo'.split(' ');

/** A different invented word, of letters alone, for each number. */
export function word(index: number): string {
  return (index + 256)
    .toString(16)
    .replaceAll(/./g, (digit) => itemAt(SYLLABLES, Number.parseInt(digit, 16)));
}

export function words(random: Random, count: number, vocabulary = 5000): string {
  return Array.from({ length: count }, () => word(random.skewed(vocabulary))).join(' ');
}

let markup: string | undefined;

/** A piece of a page, which compresses about as well as real markup. */
export function page(random: Random, length: number): string {
  markup ??= Array.from({ length: 20_000 }, (_, index) => {
    const line = randomFor('markup', index);
    return `<div class="${words(line, 2, 40)}"><a href="/${word(line.below(9000))}">${words(line, 5)}</a></div>\n`;
  }).join('');
  const start = random.below(markup.length - length);
  return markup.slice(start, start + length);
}
