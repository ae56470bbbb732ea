import { maxAliasesPlugin } from '@escape.tech/graphql-armor-max-aliases';
import { maxDepthPlugin } from '@escape.tech/graphql-armor-max-depth';
import { maxTokensPlugin } from '@escape.tech/graphql-armor-max-tokens';
import { Lexer, Source, TokenKind, type GraphQLError, type GraphQLSchema } from 'graphql';
import {
  createYoga,
  isAsyncIterable,
  type Plugin,
  type YogaInitialContext,
  type YogaServerInstance,
} from 'graphql-yoga';
import type { Actor } from '../domain/access/actor.js';
import { codeOf, GlacisError } from '../primitives/errors.js';
import { LIMITS } from '../primitives/limits.js';
import { storableValue } from '../primitives/text.js';
import { createContext, type Context } from '../schema/context.js';
import { toGraphQLError, toPublicError } from './public-errors.js';

export type Yoga = YogaServerInstance<{ actor: Actor }, Context>;

const MAX_OPEN_BRACKETS = 100;

/** The parser recurses, so it would overflow the stack before the limit on depth could be checked. */
const limitNesting: Plugin = {
  // The coercion of variables recurses too. `storableValue` refuses what is nested too deep.
  onParams: ({ params }) => void storableValue(params.variables),
  onParse: ({ parseFn, setParseFn }) =>
    setParseFn((query: string): unknown => {
      const lexer = new Lexer(new Source(query));
      let open = 0;
      for (let count = 0; count <= LIMITS.queryTokens && lexer.advance().kind !== TokenKind.EOF; count++) {
        const { kind } = lexer.token;
        if (kind === TokenKind.BRACE_L || kind === TokenKind.BRACKET_L) open++;
        if (kind === TokenKind.BRACE_R || kind === TokenKind.BRACKET_R) open--;
        if (open > MAX_OPEN_BRACKETS)
          throw new GlacisError(
            'TOO_LARGE',
            `The query is nested far over the limit of ${LIMITS.queryDepth} deep.`,
          );
      }
      return parseFn(query);
    }),
};

/** Over the row limit, every remaining field fails alike. One error says it, and a torn answer is of no use. */
const refuseOversizeAnswer: Plugin = {
  onExecute: () => ({
    onExecuteDone({ result, setResult }) {
      if (isAsyncIterable(result)) return;
      const errors = (result.errors ?? []) as GraphQLError[];
      const refusal = errors.find(({ originalError }) => codeOf(originalError) === 'TOO_LARGE');
      if (refusal) setResult({ data: null, errors: [refusal] });
    },
  }),
};

/** Faults are logged before they are masked, since masking does not know the request. */
const logFaults: Plugin = {
  onExecute: ({ args }) => ({
    onExecuteDone({ result }) {
      // An operation over a WebSocket has no request of its own.
      const requestId = (args.contextValue as Partial<YogaInitialContext>).request?.headers.get(
        'x-request-id',
      );
      for (const error of isAsyncIterable(result) ? [] : (result.errors ?? []))
        toPublicError(error, requestId ?? undefined);
    },
  }),
};

/** Whoever calls it has authenticated the actor already, so not even introspection runs without a key. */
export function createGraphQLHandler(schema: GraphQLSchema, graphqlEndpoint: string): Yoga {
  return createYoga<{ actor: Actor }, Context>({
    schema,
    graphqlEndpoint,
    context: ({ actor }) => createContext(actor),
    maskedErrors: { maskError: toGraphQLError },
    maxRequestBodySize: false,
    multipart: false,
    graphiql: false,
    landingPage: false,
    cors: false,
    logging: false,
    // Node's own, throughout: its Response crashes the process if a stream of Yoga's making is cancelled.
    fetchAPI: { Response, ReadableStream, TextEncoder },
    plugins: [
      maxTokensPlugin({ n: LIMITS.queryTokens }),
      limitNesting,
      maxDepthPlugin({ n: LIMITS.queryDepth, flattenFragments: true }),
      maxAliasesPlugin({ n: LIMITS.queryAliases }),
      logFaults,
      refuseOversizeAnswer,
    ],
  });
}
