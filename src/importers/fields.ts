// Readers for loosely typed fields. Each gives undefined for a value that is absent, empty or of no use.
import { invalidInput } from '../primitives/errors.js';
import { normalizeAddress, parsePort } from '../primitives/hosts.js';
import {
  distinct,
  excerpt,
  isJsonObject,
  splitList,
  storableText,
  storableValue,
  type JsonObject,
} from '../primitives/text.js';
import { parseTimestamp } from '../primitives/time.js';

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

export function asText(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' ? storableText(value).trim() || undefined : undefined;
}

export function asNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** A whole number from 0 that fits an integer column. */
export function asCount(value: unknown): number | undefined {
  const number = asNumber(value);
  return number !== undefined && Number.isInteger(number) && number >= 0 && number < 2 ** 31
    ? number
    : undefined;
}

export function asBoolean(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const word = asText(value)?.toLowerCase();
  return word === 'true' || word === 'false' ? word === 'true' : undefined;
}

export function asObject(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

/** An object of any shape, made fit to store. */
export function asFreeForm(value: unknown): JsonObject | undefined {
  const entries = Object.entries(asObject(value)).filter(([, item]) => !isBlank(item));
  return entries.length > 0 ? asObject(storableValue(Object.fromEntries(entries))) : undefined;
}

/** A list, or a single value standing for one. */
export function asList<Item>(
  value: unknown,
  asItem: (item: unknown) => Item | undefined,
): Item[] | undefined {
  if (isBlank(value)) return undefined;
  return [value]
    .flat()
    .map((item) => asItem(item))
    .filter((item) => item !== undefined);
}

/** A list or a comma-separated string, without repeats. */
export function asWords(value: unknown): string[] {
  return distinct((asList(value, asText) ?? []).flatMap(splitList));
}

export function asAddress(value: unknown): string | undefined {
  return normalizeAddress(asText(value)?.replace(/\.$/, '') ?? '');
}

/** Tools write 0 for a port or a time that they do not have. */
function isUnset(value: unknown): boolean {
  return isBlank(value) || value === 0 || value === '0';
}

/** A value that is not a port spoils the record's identity. */
export function asPort(value: unknown): number | undefined {
  if (isUnset(value)) return undefined;
  // A spreadsheet may write 8443.0.
  const port = parsePort(typeof value === 'string' ? value.replace(/\.0+$/, '') : value);
  if (!port) throw invalidInput(`the port ${excerpt(asText(value) ?? typeof value)} is not from 1 to 65535`);
  return port;
}

const SECONDS_UNTIL_YEAR_5000 = 1e11;

/** Times decide statuses, so one that cannot be read is refused rather than guessed. */
export function asTimestamp(value: unknown): Date | undefined {
  if (isUnset(value)) return undefined;
  const text = asText(value) ?? typeof value;
  const epoch = /^\d{9,13}(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
  const time =
    epoch === undefined
      ? parseTimestamp(text)
      : new Date(epoch < SECONDS_UNTIL_YEAR_5000 ? epoch * 1000 : epoch);
  if (!time) {
    throw invalidInput(
      `the timestamp ${excerpt(text)} is not a date with the year first, like 2026-03-02T09:00:00Z`,
    );
  }
  // Go writes the year 1 for a time that was never set.
  return time.getTime() > 0 ? time : undefined;
}

export function omitKeys(object: JsonObject, keys: ReadonlySet<string>): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.has(key)));
}
