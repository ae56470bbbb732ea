// Query parameters and body fields that several routes share.
import { z } from 'zod';
import { formatCount } from '../primitives/limits.js';
import { excerpt, splitList } from '../primitives/text.js';
import { DAY_MS, parseTimestamp } from '../primitives/time.js';
import { memberNamed } from '../primitives/vocabulary.js';

export const MAX_INT = 2 ** 31 - 1;

export type Parameter<Value> = z.ZodOptional<z.ZodType<Value>>;

export const BLANK = 'it is blank. Give it a value, or leave it out';

export function isBlank(value: unknown): boolean {
  return splitList(String(value)).length === 0;
}

export const nonBlankText = z.string().refine((value) => !isBlank(value), BLANK);

const commaSeparated = z.string().transform(splitList);

export function text(description: string): Parameter<string> {
  return z.string().optional().describe(description);
}

export function flag(description: string): Parameter<boolean> {
  return z
    .string()
    .trim()
    .pipe(z.stringbool({ error: 'expected true or false' }))
    .optional()
    .meta({ type: 'boolean', description });
}

export function list(description: string): Parameter<string[]> {
  return commaSeparated.optional().describe(`${description}, comma-separated.`);
}

/** These values may hold a comma, so a text counts both whole and in its parts, and an array's items only whole. */
export function phraseList(description: string): Parameter<string[]> {
  return z
    .union([z.string().transform((value) => [value, ...splitList(value)]), z.array(z.coerce.string())])
    .optional()
    .describe(`${description}, comma-separated.`);
}

export function numberList(description: string, max: number = MAX_INT): Parameter<number[]> {
  const error = `expected whole numbers from 0 to ${formatCount(max)}`;
  const number = z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number(error).max(max, error));
  return commaSeparated.pipe(z.array(number)).optional().describe(`${description}, comma-separated.`);
}

export function listNames(members: readonly string[]): string {
  return members.join(', ').toLowerCase();
}

/** Reads a member of a closed set, in any letter case. */
export function oneOf<Member extends string>(members: readonly Member[]): z.ZodType<Member, string> {
  return z
    .string()
    .transform((value, context) => {
      const member = memberNamed(members, value);
      if (!member) context.addIssue(`${excerpt(value)} is not one of ${listNames(members)}`);
      return member ?? z.NEVER;
    })
    .meta({ enum: members.map((member) => member.toLowerCase()) });
}

/** Reads one of a table's keys, in any letter case, as its value. */
export function oneOfKeys<Value>(meanings: Record<string, Value>): z.ZodType<Value, string> {
  return oneOf(Object.keys(meanings)).transform((key) => meanings[key] as Value);
}

export function listOf<Member extends string>(members: readonly Member[]): Parameter<Member[]> {
  return commaSeparated
    .pipe(z.array(oneOf(members)))
    .optional()
    .describe(`Comma-separated: ${listNames(members)}.`);
}

export const DAYS_BACK = {
  last_day: 1,
  last_week: 7,
  last_month: 30,
  last_3_months: 91,
  last_6_months: 183,
  last_12_months: 365,
  all_time: 0,
};

export function timeSpan(description: string): Parameter<{ from: string } | undefined> {
  return oneOfKeys(DAYS_BACK)
    .transform((days) =>
      days === 0 ? undefined : { from: new Date(Date.now() - days * DAY_MS).toISOString() },
    )
    .optional()
    .describe(description);
}

/** A day as the end of a span includes that day. */
export function dateBound(end: 'from' | 'to', description: string): Parameter<string> {
  return z
    .string()
    .transform((value, context) => {
      const time = parseTimestamp(value);
      if (!time) context.addIssue(`${excerpt(value)} is not a date with the year first, like 2026-03-02`);
      const length = end === 'from' ? 0 : value.includes(':') ? 1000 : DAY_MS;
      return new Date(Math.min((time?.getTime() ?? 0) + length, Date.UTC(9999, 11, 31))).toISOString();
    })
    .optional()
    .describe(description);
}

export function wholeNumber(min: number, max: number): z.ZodCoercedNumber {
  const error = `expected a whole number from ${min} to the limit of ${formatCount(max)}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
}

/** Unites the two spellings of one parameter. It is absent only if both are. */
export function either<Item>(
  first: Item[] | null | undefined,
  second: Item[] | null | undefined,
): Item[] | undefined {
  return first || second ? [...new Set([...(first ?? []), ...(second ?? [])])] : undefined;
}

/** On this interface, a false flag like `is_new=false` sets no condition. */
export function ifSet(isSet: boolean | null | undefined): true | undefined {
  return isSet || undefined;
}

const BodyValue = z
  .union([z.string(), z.number(), z.boolean(), z.array(z.union([z.string(), z.number()]))], {
    error: 'expected text, a number, a boolean or a list',
  })
  .refine((value) => !isBlank(value), BLANK)
  .nullish();

/** A body object with the keys of these query parameters, read by the same rules so that the two cannot differ. */
export function bodyLike<Output>(query: z.ZodType<Output> & Pick<z.ZodObject, 'shape'>): z.ZodType<Output> {
  const keys = Object.entries<z.ZodType>(query.shape).map(([key, parameter]): [string, z.ZodType] => {
    // A parameter that takes only text gets an array's items with commas between them.
    const takesArray = parameter.safeParse([]).success;
    const value = BodyValue.transform((given) =>
      takesArray && Array.isArray(given) ? given : given?.toString(),
    );
    return [key, value.optional().meta({ description: parameter.description })];
  });
  return z.object(Object.fromEntries(keys)).pipe(query as z.ZodType<Output, Record<string, unknown>>);
}

export const encoding = text(
  'How to read a file that is not UTF-8, like `windows-1252`. A byte-order mark overrules it.',
);
