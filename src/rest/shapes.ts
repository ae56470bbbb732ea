// Wire shapes that several routes share.
import { z } from 'zod';
import { wireName, type WireNaming } from './wire-names.js';

export const optionalText = z.string().optional();
export const texts = z.array(z.string());
export const freeForm = z.record(z.string(), z.unknown());
export const timestamp = z.iso.datetime();

export const Message = z.object({ message: z.string() }).meta({ id: 'Message' });

/** Cuts a time to the second, so that all timestamps are equally wide and compare as text. */
export function wireTime(time: string): string;
export function wireTime(time: string | null | undefined): string | undefined;
export function wireTime(time: string | null | undefined): string | undefined {
  return time?.replace(/\.\d+Z$/, 'Z');
}

function forgetNulls(value: unknown): void {
  if (typeof value !== 'object') return;
  if (Array.isArray(value)) return value.forEach(forgetNulls);
  const record = value as Record<string, unknown>;
  for (const key in record) {
    if (record[key] === null) record[key] = undefined;
    else forgetNulls(record[key]);
  }
}

/** An unknown value is left out, never null. The answer is changed for that, since a replacer takes thrice as long. */
export function toWire(answer: unknown): unknown {
  forgetNulls(answer);
  return answer;
}

export function toWireJson(answer: unknown): string {
  return JSON.stringify(toWire(answer));
}

/** Spells a record's own keys as the server is set to. */
export function renameKeys<Record extends object>(record: Record, naming: WireNaming): Record {
  if (naming === 'neutral') return record;
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [wireName(key, naming), value]),
  ) as Record;
}

/** Keeps the keys that a `fields` parameter names, in either naming. A dotted name keeps its whole object. */
export function pickFields<Record extends object>(
  record: Record,
  fields: string[] | undefined,
): Partial<Record> {
  if (!fields?.length || fields.includes('*')) return record;
  const wanted = new Set(fields.map((field) => wireName(field.toLowerCase().replace(/\..*/, ''), 'neutral')));
  return Object.fromEntries(
    Object.entries(record).filter(([key]) => wanted.has(wireName(key, 'neutral'))),
  ) as Partial<Record>;
}
