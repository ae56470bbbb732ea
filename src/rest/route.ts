import { z } from 'zod';
import { GlacisError, invalidInput } from '../primitives/errors.js';
import { distinct, excerpt, isJsonObject } from '../primitives/text.js';
import { BLANK, isBlank } from './parameters.js';
import type { Execute } from './stored-documents.js';
import type { WireNaming } from './wire-names.js';

export interface RestRequest {
  /** The value of the path's one `{parameter}`, if it has one. */
  id: string;
  searchParams: URLSearchParams;
  json(): Promise<unknown>;
  stream(): AsyncIterable<Uint8Array>;
  execute: Execute;
  naming: WireNaming;
}

/** An answer that is sent as it is made. */
export class Download {
  constructor(
    readonly filename: string,
    readonly contentType: string,
    readonly chunks: AsyncIterable<string>,
  ) {}
}

interface RouteDescription {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  operationId: string;
  summary: string;
  /** What the body is, for a route that streams it. */
  upload?: string;
  /** The other media types of a route that answers with a `Download`. */
  downloads?: string[];
  maxBodyBytes?: number;
  /**
   * Whether an unknown or blank parameter is refused, since dropping it could widen a change or an export.
   * By default it is, for every method but GET.
   */
  isStrict?: boolean;
  /** The route's own names for the arguments that an error may blame. */
  params?: Record<string, string | undefined>;
}

export interface Route extends RouteDescription {
  query?: z.ZodObject;
  body?: z.ZodType;
  response: z.ZodType;
  answer(request: RestRequest): Promise<unknown>;
}

/** A wire shape in the making: what may be left out may also be null, and is then left out. */
export type Draft<Shape> = Shape extends readonly (infer Item)[]
  ? Draft<Item>[]
  : Shape extends object
    ? { [Key in keyof Shape]: Draft<Shape[Key]> | (undefined extends Shape[Key] ? null : never) }
    : Shape;

interface RouteDefinition<
  Query extends z.ZodObject,
  Body extends z.ZodType,
  Response extends z.ZodType,
> extends RouteDescription {
  query?: Query;
  body?: Body;
  response: Response;
  handle(
    request: RestRequest & { query: z.output<Query>; body: z.output<Body> },
  ): Promise<Draft<z.output<Response>> | Download>;
}

/** Zod drops the keys that a shape lacks, so a key that was given and not parsed is unknown. */
function refuseUnknownKeys(given: unknown, parsed: unknown, prefix = ''): void {
  if (Array.isArray(given) && Array.isArray(parsed))
    given.forEach((item, index) => refuseUnknownKeys(item, parsed[index], prefix));
  if (!isJsonObject(given) || !isJsonObject(parsed)) return;
  for (const [key, value] of Object.entries(given)) {
    const param = prefix + key;
    if (!Object.hasOwn(parsed, key))
      throw invalidInput(
        `${excerpt(param)} is not a filter or option of this route. /openapi.json lists them.`,
        param,
      );
    refuseUnknownKeys(value, parsed[key], `${param}.`);
  }
}

function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) => (issue.input === undefined ? 'it is required' : undefined),
  });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const param = issue?.path.filter((step) => typeof step === 'string').join('.') || undefined;
  throw invalidInput(`${param ?? 'The body'} is not valid: ${issue?.message}.`, param);
}

/** A repeated parameter reads as one comma-separated list, and an empty one as absent. */
function queryObject(searchParams: URLSearchParams): Record<string, string | undefined> {
  return Object.fromEntries(
    distinct(searchParams.keys()).map((name) => [
      name,
      distinct(searchParams.getAll(name).filter((value) => value.trim() !== '')).join(',') || undefined,
    ]),
  );
}

function refuseBlankValues(searchParams: URLSearchParams): void {
  const [blank] = [...searchParams].find(([, value]) => isBlank(value)) ?? [];
  if (blank) throw invalidInput(`${blank} is not valid: ${BLANK}.`, blank);
}

/** Reads filters as a strict route does, for the command line. */
export function parseStrictQuery<Query extends z.ZodObject>(
  schema: Query,
  searchParams: URLSearchParams,
): z.output<Query> {
  const names = Object.keys(schema.shape);
  const unknown = [...searchParams.keys()].find((name) => !names.includes(name));
  if (unknown)
    throw invalidInput(`${excerpt(unknown)} is not a filter. These are: ${names.join(', ')}.`, unknown);
  refuseBlankValues(searchParams);
  return parseOrRefuse(schema, queryObject(searchParams));
}

const NOTHING = z.object({});

export function defineRoute<Query extends z.ZodObject, Body extends z.ZodType, Response extends z.ZodType>(
  definition: RouteDefinition<Query, Body, Response>,
): Route {
  const { method, upload, isStrict = method !== 'GET' } = definition;
  return {
    ...definition,
    async answer(request) {
      const givenQuery = queryObject(request.searchParams);
      const givenBody = method === 'GET' || upload ? {} : await request.json();
      const query = parseOrRefuse(definition.query ?? NOTHING, givenQuery);
      const body = parseOrRefuse(definition.body ?? NOTHING, givenBody);
      if (isStrict) {
        refuseUnknownKeys([givenQuery, givenBody], [query, body]);
        // An upload's parameters select nothing, and the scanners may send blank ones.
        if (!upload) refuseBlankValues(request.searchParams);
      }
      try {
        return await definition.handle({
          ...request,
          query: query as z.output<Query>,
          body: body as z.output<Body>,
        });
      } catch (error) {
        const { params = {} } = definition;
        if (!(error instanceof GlacisError && error.param && error.param in params)) throw error;
        throw new GlacisError(error.code, error.message, params[error.param]);
      }
    },
  };
}
