import { execute, validate } from 'graphql';
import type { Actor } from '../domain/access/actor.js';
import { readStoredDocuments, type Execute } from '../rest/stored-documents.js';
import { createContext } from '../schema/context.js';
import { schema } from '../schema/index.js';

/** Checks every stored document against the schema, once, and gives each caller a way to run them. */
export function createRestExecutor(): (actor: Actor) => Execute {
  const documents = readStoredDocuments();
  const [mistake] = Object.values(documents).flatMap((document) => validate(schema, document));
  if (mistake) throw mistake;

  return (actor) => async (name, variableValues) => {
    const document = documents[name];
    if (!document) throw new Error(`No stored document is named ${name}.`);
    const { data, errors } = await execute({
      schema,
      document,
      variableValues,
      contextValue: createContext(actor),
    });
    if (errors?.[0]) throw errors[0].originalError ?? errors[0];
    return data as never;
  };
}
