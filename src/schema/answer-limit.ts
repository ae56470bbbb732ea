// Every value of an answer is charged to the operation's budget, as soon as its field gives it.
import SchemaBuilder, { BasePlugin, type SchemaTypes } from '@pothos/core';
import {
  defaultFieldResolver,
  getNamedType,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLResolveInfo,
  isLeafType,
} from 'graphql';
import { type Budget, sizeOf } from '../primitives/budget.js';
import type { Context } from './context.js';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      answerLimit: AnswerLimit<Types>;
    }
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

const PUNCTUATION_BYTES = 4;

const refusals = new WeakMap<Budget, Promise<never>>();

/** It never throws: the executor would drop the fields that it was waiting for, and their failures would end the process. */
function fail(budget: Budget, error: unknown): Promise<never> {
  const { refusal: originalError } = budget;
  if (!originalError || error !== originalError) return Promise.reject(error);
  // An error with a path is passed on as it is. Any other would be copied, with its stack, for each field that is left.
  const refusal =
    refusals.get(budget) ??
    Promise.reject(new GraphQLError(originalError.message, { originalError, path: [] }));
  refusals.set(budget, refusal);
  return refusal;
}

function charge(budget: Budget, { path, returnType }: GraphQLResolveInfo, value: unknown): unknown {
  const isLeaf = typeof value !== 'object' || (value !== null && isLeafType(getNamedType(returnType)));
  try {
    if (Array.isArray(value)) budget.spend('answerValues', value.length);
    budget.spend('answerBytes', String(path.key).length + (isLeaf ? sizeOf(value, PUNCTUATION_BYTES) : 0));
    return value;
  } catch (error) {
    return fail(budget, error);
  }
}

function charging(resolve: Resolver): Resolver {
  return (source, args, context, info) => {
    const { budget } = context as Context;
    try {
      budget.spend('answerValues', 1);
      budget.requireRoom('awaitedValues', 0);
      const value = resolve(source, args, context, info);
      if (!(value instanceof Promise)) return charge(budget, info, value);
      // Each holds kilobytes meanwhile. Throwing here would leave it unheard, so the next value is refused instead.
      budget.adjust('awaitedValues', -1);
      return value.then(
        (loaded) => {
          budget.adjust('awaitedValues', 1);
          return charge(budget, info, loaded);
        },
        (error: unknown) => fail(budget, error),
      );
    } catch (error) {
      return fail(budget, error);
    }
  };
}

/** For the fields without a resolver, in a client's operation. REST's compiled documents read those far faster without one. */
export const chargingDefaultResolver = charging(defaultFieldResolver);

class AnswerLimit<Types extends SchemaTypes> extends BasePlugin<Types> {
  override wrapResolve(resolve: Resolver): Resolver {
    return resolve === defaultFieldResolver ? resolve : charging(resolve);
  }
}

export const AnswerLimitPlugin = 'answerLimit';

SchemaBuilder.registerPlugin(AnswerLimitPlugin, AnswerLimit);
