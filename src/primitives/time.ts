export const HOUR_MS = 60 * 60 * 1000;
export const DAY_MS = 24 * HOUR_MS;

const NEW_FOR_MS = 7 * DAY_MS;

/** Whatever was first seen at or after this moment counts as new. */
export function newSince(): Date {
  return new Date(Date.now() - NEW_FOR_MS);
}

const TIMESTAMP =
  /^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:[.,](\d+))? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?(?: [A-Z]+)?)?)?$/i;

/**
 * Reads a date or time whose year comes first; without a zone it is UTC. `Date.parse` alone would read
 * that as local time, roll 30 February over into March, and guess at 01/02/2026.
 */
export function parseTimestamp(text: string): Date | undefined {
  const match = TIMESTAMP.exec(text.trim());
  if (!match) return undefined;
  const [, year, month, day, time = '00:00', seconds = ':00', fraction = '', zoneHours, zoneMinutes] = match;
  const date = `${year}-${month}-${day}`;
  const zone = zoneHours ? `${zoneHours}:${zoneMinutes ?? '00'}` : 'Z';
  const parsed = new Date(`${date}T${time}${seconds}.${fraction.padEnd(3, '0').slice(0, 3)}${zone}`);
  const isRealDay = new Date(`${date}T00:00:00Z`).getUTCDate() === Number(day);
  return isRealDay && parsed.getUTCFullYear() >= 1 && parsed.getUTCFullYear() <= 9999 ? parsed : undefined;
}

export function earlier(first: Date, second: Date): Date {
  return second < first ? second : first;
}

export function later(first: Date, second: Date): Date {
  return second > first ? second : first;
}

/** Whole days, and none for a time in the future. */
export function daysSince(time: Date | null): number | null {
  return time && Math.max(0, Math.floor((Date.now() - time.getTime()) / DAY_MS));
}
