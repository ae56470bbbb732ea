import { maxAliasesPlugin } from '@escape.tech/graphql-armor-max-aliases';
import { maxDepthPlugin } from '@escape.tech/graphql-armor-max-depth';
import { maxTokensPlugin } from '@escape.tech/graphql-armor-max-tokens';
import {
  type ExecutionArgs,
  type ExecutionResult,
  type GraphQLError,
  type GraphQLSchema,
  Lexer,
  Source,
  TokenKind,
} from 'graphql';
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
import { chargingDefaultResolver } from '../schema/answer-limit.js';
import { type Context, createContext } from '../schema/context.js';
import { jsonResponse } from './json-response.js';
import { refusalOfCost } from './operation-cost.js';
import { toGraphQLError, toPublicError } from './public-errors.js';
import { subscribeSharing } from './shared-events.js';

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

const limitCost: Plugin<Context> = {
  onExecute({ args, setResultAndStopExecution }) {
    Object.assign(args, { fieldResolver: chargingDefaultResolver });
    const tooCostly = refusalOfCost(args);
    if (tooCostly) setResultAndStopExecution({ errors: [toGraphQLError(tooCostly)] });
    return {
      // Past a limit, every remaining field fails alike. One error says it, and a torn answer is of no use.
      onExecuteDone({ result, setResult }) {
        if (isAsyncIterable(result) || !result.errors) return;
        const { refusal } = args.contextValue.budget;
        const errors = result.errors as GraphQLError[];
        const error = refusal
          ? toGraphQLError(refusal)
          : errors.find(({ originalError }) => codeOf(originalError) === 'TOO_LARGE');
        if (error) setResult({ data: null, errors: [error] });
      },
    };
  },
  onSubscribe({ args, setResultAndStopExecution }) {
    Object.assign(args, { fieldResolver: chargingDefaultResolver });
    const tooCostly = refusalOfCost(args);
    if (tooCostly) setResultAndStopExecution({ errors: [toGraphQLError(tooCostly)] });
  },
};

const shareEvents = (endpoint: string): Plugin => ({
  onSubscribe: ({ setSubscribeFn }) =>
    setSubscribeFn((args: ExecutionArgs) => subscribeSharing(endpoint, args)),
});

const answerSizes = new WeakMap<object, number>();

/** Yoga's own way holds a large answer as one text, and passes even a small one through a web stream. */
const writeAnswers: Plugin<Context> = {
  onExecute: ({ args }) => ({
    onExecuteDone: ({ result }) =>
      void answerSizes.set(result, args.contextValue.budget.spent('answerBytes')),
  }),
  onResultProcess(event) {
    const accept = event.request.headers.get('accept') ?? '';
    const { data, errors } = event.result as ExecutionResult;
    if (!event.resultProcessor || /event-stream|multipart/.test(accept) || errors || !data) return;
    event.setResultProcessor(
      (_result, _fetchAPI, type) =>
        jsonResponse({ data }, `${type}; charset=utf-8`, answerSizes.get(event.result)),
      accept.includes('graphql-response') ? 'application/graphql-response+json' : 'application/json',
    );
  },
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
export function createGraphQLHandler(
  schema: GraphQLSchema,
  graphqlEndpoint: string,
  publicUrl: string,
): Yoga {
  return createYoga<{ actor: Actor }, Context>({
    schema,
    graphqlEndpoint,
    context: ({ actor }) => createContext(actor, publicUrl),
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
      limitCost,
      shareEvents(graphqlEndpoint),
      writeAnswers,
    ],
  });
}
