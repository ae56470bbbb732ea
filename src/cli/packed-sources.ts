// Templates and CVE records come as thousands of small files, which travel best as one tar stream.
import { createReadStream, statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { pack } from 'tar-stream';
import { sourcesOf, type Source } from './sources.js';

const TAR_BLOCK = 512;

/** Where names in the tar start from. A template's place in the library is kept, and no more of this machine's. */
function rootOf(path: string): string {
  const folders = resolve(path).split(sep);
  const libraryAt = folders.findLastIndex((folder) => folder.startsWith('nuclei-templates'));
  return dirname(libraryAt > 0 ? folders.slice(0, libraryAt + 1).join(sep) : resolve(path));
}

function tarOf(files: Source[], root: string): Readable {
  const tar = pack();
  const addAll = async (): Promise<void> => {
    for (const { label, size } of files) {
      await pipeline(
        createReadStream(label),
        tar.entry({ name: relative(root, label).replaceAll(sep, '/'), size }),
      );
    }
    tar.finalize();
  };
  addAll().catch((error: unknown) => tar.destroy(error as Error));
  return Readable.from(tar, { objectMode: false });
}

/** Gives one source for each path. Of a folder, only the files whose names match are sent. */
export function packedSourcesOf(paths: string[], wanted: RegExp): Source[] {
  return (paths.length > 0 ? paths : [undefined]).flatMap((path) => {
    const sources = sourcesOf(path === undefined ? [] : [path]);
    if (path === undefined || path === '-') return sources;
    const root = rootOf(path);
    if (!statSync(path).isDirectory()) {
      return sources.map((source) => ({ ...source, fileName: relative(root, path).replaceAll(sep, '/') }));
    }
    const files = sources.filter(({ label, size }) => size !== undefined && wanted.test(label));
    if (files.length === 0) throw new Error(`The folder ${path} holds no files of that kind.`);
    const size = files.reduce(
      (sum, file) => sum + TAR_BLOCK * (1 + Math.ceil((file.size ?? 0) / TAR_BLOCK)),
      2 * TAR_BLOCK,
    );
    return [{ label: path, size, fileName: basename(resolve(path)), open: () => tarOf(files, root) }];
  });
}
