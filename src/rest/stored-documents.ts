import { readdirSync, readFileSync } from 'node:fs';
import { concatAST, parse, separateOperations, type DocumentNode } from 'graphql';
import { GlacisError, notFound, type ErrorCode } from '../primitives/errors.js';
import { packagePath } from '../primitives/package-files.js';
import type { Operations } from './generated/operations.js';

/** Runs a stored document as the caller. It gives all of the data or throws: there is no partial answer. */
export type Execute = <Name extends keyof Operations>(
  name: Name,
  variables: Operations[Name]['variables'],
) => Promise<Operations[Name]['data']>;

/** By operation name, each with the fragments that it uses. */
export function readStoredDocuments(): Record<string, DocumentNode> {
  const files = readdirSync(packagePath('graphql/rest'));
  return separateOperations(
    concatAST(files.map((file) => parse(readFileSync(packagePath(`graphql/rest/${file}`), 'utf8')))),
  );
}

/** A mutation's payload, or else its user error thrown. */
export function succeeded<
  Payload extends { userErrors: { code: ErrorCode; message: string; field: string | null }[] },
>(payload: Payload): Payload {
  const [error] = payload.userErrors;
  if (!error) return payload;
  throw new GlacisError(error.code, error.message, error.field ?? undefined);
}

export function found<Value>(value: Value | null | undefined, noun: string): Value {
  if (value === null || value === undefined) throw notFound(noun);
  return value;
}
