// Wire shapes that several routes share.
import { z } from 'zod';
import type { Paging } from './parameters.js';

export const optionalText = z.string().optional();
export const texts = z.array(z.string());
export const freeForm = z.record(z.string(), z.unknown());
export const timestamp = z.iso.datetime();

export const Message = z.object({ message: z.string() }).meta({ id: 'Message' });

/** To the second, so that all timestamps are equally wide and compare as text. */
export function wireTime(time: string): string;
export function wireTime(time: string | null | undefined): string | undefined;
export function wireTime(time: string | null | undefined): string | undefined {
  return time?.replace(/\.\d+Z$/, 'Z');
}

const PAGE_COUNTERS = {
  message: z.string(),
  current_page: z.int(),
  result_count: z.int(),
  total_results: z.int(),
  total_pages: z.int(),
};

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<typeof PAGE_COUNTERS & { data: z.ZodArray<Item> }> {
  return z.object({ ...PAGE_COUNTERS, data: z.array(item) });
}

export function toPage<Item>(
  data: Item[],
  total: number,
  { offset, limit }: Paging,
): z.output<z.ZodObject<typeof PAGE_COUNTERS>> & { data: Item[] } {
  return {
    message: 'OK',
    current_page: Math.floor(offset / limit) + 1,
    result_count: data.length,
    total_results: total,
    total_pages: Math.ceil(total / limit),
    data,
  };
}

/** An unknown value is left out, never null. */
export function toWireJson(answer: unknown): string {
  return JSON.stringify(answer, (_key, value: unknown) => value ?? undefined);
}
