import { z } from 'zod';
import { GlacisError, invalidInput } from '../primitives/errors.js';
import { distinct } from '../primitives/text.js';
import type { WireNaming } from '../primitives/wire-names.js';
import type { Execute } from './stored-documents.js';

export interface RestRequest {
  /** The value of the path's one `{parameter}`, if it has one. */
  id: string;
  searchParams: URLSearchParams;
  json(maxBytes?: number): Promise<unknown>;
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

function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, {
    error: (issue) => (issue.input === undefined ? 'it is required' : undefined),
  });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const path = [
    ...(issue?.path ?? []),
    ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
  ];
  const param = path.filter((step) => typeof step === 'string').join('.') || undefined;
  throw invalidInput(`${param ?? 'The body'} is not valid: ${issue?.message}.`, param);
}

/** A repeated parameter reads as one comma-separated list, and an empty one as absent. */
function queryObject(searchParams: URLSearchParams): Record<string, string> {
  const entries = distinct(searchParams.keys()).map((name): [string, string] => [
    name,
    distinct(searchParams.getAll(name).filter((value) => value.trim() !== '')).join(','),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

export function defineRoute<Query extends z.ZodObject, Body extends z.ZodType, Response extends z.ZodType>(
  definition: RouteDefinition<Query, Body, Response>,
): Route {
  return {
    ...definition,
    async answer(request) {
      const query = parseOrRefuse(definition.query ?? z.object({}), queryObject(request.searchParams));
      const body =
        definition.body && parseOrRefuse(definition.body, await request.json(definition.maxBodyBytes));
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
