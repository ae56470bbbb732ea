// Public data that is not ours to ship. docs/development.md says where it comes from.
import { join, resolve } from 'node:path';

export function corpusPath(...parts) {
  if (!process.env.CORPUS_DIR) throw new Error('Set CORPUS_DIR to the folder of public sample data.');
  return join(resolve(process.env.CORPUS_DIR), ...parts);
}
