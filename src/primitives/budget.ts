import { GlacisError } from './errors.js';
import { formatBytes, formatCount, LIMITS } from './limits.js';

const PROBLEMS = {
  rowsPerOperation: `The answer would hold over the limit of ${formatCount(LIMITS.rowsPerOperation)} rows.`,
  answerValues: `The answer would hold over the limit of ${formatCount(LIMITS.answerValues)} values.`,
  awaitedValues: `The answer would load over the limit of ${formatCount(LIMITS.awaitedValues)} linked values at once.`,
  answerBytes: `The answer would be over the limit of ${formatBytes(LIMITS.answerBytes)}.`,
  readBytes: `The answer would take over the limit of ${formatBytes(LIMITS.readBytes)} of stored data.`,
  readMs: `The operation's statements took over the limit of ${LIMITS.readMs / 1000} seconds.`,
};

type Resource = keyof typeof PROBLEMS;

/** What one operation may still use. Once it is refused, all that it goes on to ask is refused alike. */
export interface Budget {
  refusal?: GlacisError;
  spend(resource: Resource, amount: number): void;
  /** Throws as `spend` would, for work that is known beforehand and is paid for as it is done. */
  requireRoom(resource: Resource, amount: number): void;
  spent(resource: Resource): number;
  /** Changes what is left, and never throws. */
  adjust(resource: Resource, amount: number): void;
}

export function tooCostly(problem: string): GlacisError {
  return new GlacisError('TOO_LARGE', `${problem} Ask for smaller pages or fewer fields.`);
}

export function tooSlow(problem: string): GlacisError {
  return new GlacisError('TIMEOUT', `${problem} Use a simpler filter or smaller pages.`);
}

export function createBudget(): Budget {
  const { rowsPerOperation, answerValues, awaitedValues, answerBytes, readBytes, readMs } = LIMITS;
  const left: Record<Resource, number> = {
    rowsPerOperation,
    answerValues,
    awaitedValues,
    answerBytes,
    readBytes,
    readMs,
  };
  const budget: Budget = {
    refusal: undefined,
    spend(resource, amount) {
      budget.requireRoom(resource, amount);
      left[resource] -= amount;
    },
    requireRoom(resource, amount) {
      if (amount > left[resource])
        budget.refusal ??= (resource === 'readMs' ? tooSlow : tooCostly)(PROBLEMS[resource]);
      if (budget.refusal) throw budget.refusal;
    },
    spent: (resource) => LIMITS[resource] - left[resource],
    adjust: (resource, amount) => void (left[resource] += amount),
  };
  return budget;
}

/**
 * Roughly the bytes that plain data takes: those of its texts, and `bytesPerValue` for each value in it.
 * It stops counting once it is past `enough`.
 */
export function sizeOf(value: unknown, bytesPerValue: number, enough = Infinity): number {
  if (typeof value !== 'object') return bytesPerValue + (typeof value === 'string' ? value.length : 0);
  let size = bytesPerValue;
  if (value === null || value instanceof Date) return size;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length && size <= enough; index++)
      size += sizeOf(value[index], bytesPerValue, enough - size);
  } else if (value instanceof Uint8Array) {
    size += value.length;
  } else {
    // This runs over every row that is read, and `Object.values` takes several times as long.
    for (const key in value) {
      size += sizeOf((value as Record<string, unknown>)[key], bytesPerValue, enough - size);
      if (size > enough) break;
    }
  }
  return size;
}
