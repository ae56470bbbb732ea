import { readdirSync, readFileSync } from 'node:fs';
import { concatAST, parse, separateOperations, type DocumentNode } from 'graphql';
import { notFound } from '../primitives/errors.js';
import { packagePath } from '../primitives/package-files.js';
import type { Operations } from './generated/operations.js';

/** Runs a stored document as the caller. It gives all of the data, or throws the first error or user error. */
export type Execute = <Name extends keyof Operations>(
  name: Name,
  variables: Operations[Name]['variables'],
) => Promise<Operations[Name]['data']>;

/** Gives the documents by operation name, each with the fragments that it uses. */
export function readStoredDocuments(): Record<string, DocumentNode> {
  const files = readdirSync(packagePath('graphql/rest'));
  return separateOperations(
    concatAST(files.map((file) => parse(readFileSync(packagePath(`graphql/rest/${file}`), 'utf8')))),
  );
}

export function found<Value>(value: Value | null | undefined, noun: string): Value {
  if (value === null || value === undefined) throw notFound(noun);
  return value;
}
