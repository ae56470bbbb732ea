import { createReadStream, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { codeOf } from '../primitives/errors.js';

/** A file, or standard input. */
export interface Source {
  label: string;
  /** Unknown for a pipe. */
  size?: number;
  fileName?: string;
  open(): Readable;
}

function filesAt(path: string): Source[] {
  if (path === '-') return [{ label: 'standard input', open: () => process.stdin }];
  const stats = statSync(path);
  if (!stats.isDirectory()) {
    const size = stats.isFile() ? stats.size : undefined;
    return [{ label: path, size, fileName: basename(path), open: () => createReadStream(path) }];
  }
  return readdirSync(path)
    .filter((name) => !name.startsWith('.'))
    .toSorted()
    .flatMap((name) => filesAt(join(path, name)));
}

/** Every path is checked before anything is sent. A folder stands for the files in it, hidden ones aside. */
export function sourcesOf(paths: string[]): Source[] {
  if (paths.length === 0 && process.stdin.isTTY)
    throw new Error('Name the files to import, or pipe them in.');
  return (paths.length > 0 ? paths : ['-']).flatMap((path) => {
    try {
      const sources = filesAt(path);
      if (sources.length === 0) throw new Error(`The folder ${path} holds no files.`);
      return sources;
    } catch (error) {
      throw codeOf(error) === 'ENOENT' ? new Error(`There is no file ${path}.`) : error;
    }
  });
}
