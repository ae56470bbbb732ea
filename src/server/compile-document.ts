import {
  getVariableValues,
  isInputObjectType,
  Kind,
  visit,
  type DocumentNode,
  type ExecutionResult,
  type VariableDefinitionNode,
} from 'graphql';
import { compileQuery, isCompiledQuery } from 'graphql-jit';
import type { Context } from '../schema/context.js';
import { schema } from '../schema/index.js';

export type Compiled = (
  context: Context,
  variables: Record<string, unknown>,
) => ExecutionResult | Promise<ExecutionResult>;

/**
 * Turns a document into JavaScript, so it is for our own documents and never for a client's.
 * It takes a fifth off the processor time of a page of findings.
 * The compiler never finishes on input types that nest, so inputs are checked here and reach it as plain JSON.
 */
export function compileDocument(document: DocumentNode): Compiled {
  const inputs: VariableDefinitionNode[] = [];
  const flattened = visit(document, {
    VariableDefinition(definition) {
      const type = visit(definition.type, {
        NamedType: (named) =>
          isInputObjectType(schema.getType(named.name.value))
            ? { ...named, name: { kind: Kind.NAME, value: 'JSONObject' } }
            : undefined,
      });
      if (type !== definition.type) inputs.push(definition);
      return { ...definition, type };
    },
  });
  const compiled = compileQuery(schema, flattened);
  if (!isCompiledQuery(compiled))
    throw new Error('A stored document cannot be compiled.', { cause: compiled.errors });
  return (context, variables) => {
    const { coerced, errors } = getVariableValues(schema, inputs, variables);
    return errors ? { errors } : compiled.query(undefined, context, { ...variables, ...coerced });
  };
}
