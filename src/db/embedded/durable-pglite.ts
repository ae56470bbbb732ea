import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { isDiskFull } from './disk-guard.js';

/** The parts of Emscripten's file layer, inside PGlite, that the hooks below need. */
interface NodeFileSystem {
  stream_ops: {
    fsync?: (stream: { nfd?: number; node: unknown }) => number;
    write: (
      stream: { nfd: number; path: string },
      bytes: unknown,
      offset: number,
      length: number,
      position: number,
    ) => number;
  };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

const SETTINGS = {
  // Its default, fdatasync, never reaches the hook below.
  wal_sync_method: 'fsync',
  // All of it is resident from the start. What does not fit comes from the system's cache.
  shared_buffers: '96MB',
  work_mem: '32MB',
  random_page_cost: '1.1',
  // Everybody waits while a table is analysed, and the default's sample takes over a second.
  default_statistics_target: '30',
};

const START_PARAMETERS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'), // -F turns fsync off
  ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
];

function syncPath(path: string): void {
  // Windows cannot open a folder to sync it.
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** PGlite's file layer has no fsync, so PostgreSQL's calls would succeed without reaching the disk. */
function connectFsync(database: PGlite): void {
  const files = database.Module.NODEFS as unknown as NodeFileSystem;
  files.stream_ops.fsync = ({ nfd, node }) => {
    files.tryFSOperation(() => (nfd === undefined ? syncPath(files.realPath(node)) : fsyncSync(nfd)));
    return 0;
  };
}

/** Neither a temporary file nor one of a table's maps, which a read may have to write too. */
const TABLE_FILE = /\/base\/\d+\/[\d.]+$/;

/** Fails a transaction that reaches the disk's reserve on its way, however large its statement is. */
function limitTableGrowth(database: PGlite, folder: string): void {
  const files = database.Module.NODEFS as unknown as NodeFileSystem;
  const { write } = files.stream_ops;
  files.stream_ops.write = (stream, bytes, offset, length, position) => {
    files.tryFSOperation(() => {
      if (
        TABLE_FILE.test(stream.path) &&
        isDiskFull(folder) &&
        position + length > fstatSync(stream.nfd).size
      )
        throw Object.assign(new Error('The disk is full.'), { code: 'ENOSPC' });
    });
    return write(stream, bytes, offset, length, position);
  };
}

/** Builds the cluster beside its final place, so that a crash never leaves half of one there. */
async function createCluster(dataDir: string, clusterDir: string): Promise<void> {
  const draftDir = `${clusterDir}.draft`;
  rmSync(draftDir, { recursive: true, force: true });
  await (await PGlite.create(draftDir)).close();
  for (const entry of ['', ...readdirSync(draftDir, { recursive: true, encoding: 'utf8' })]) {
    syncPath(join(draftDir, entry));
  }
  renameSync(draftDir, clusterDir);
  syncPath(dataDir);
}

export async function openDurablePGlite(dataDir: string): Promise<PGlite> {
  const clusterDir = resolve(dataDir, 'postgres');
  if (!existsSync(clusterDir)) await createCluster(dataDir, clusterDir);
  const database = await PGlite.create(clusterDir, {
    startParams: START_PARAMETERS,
    extensions: { pg_trgm },
  });
  connectFsync(database);
  // A crash during a backup leaves its slot, which would keep the log for ever.
  await database.exec('SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots');
  limitTableGrowth(database, dataDir);
  return database;
}

/** A copy is read once from start to end, so it needs neither a cache nor the disk's promise. */
export function openCopy(dataDir: string): Promise<PGlite> {
  const startParams = [...PGlite.defaultStartParams, '-c', 'shared_buffers=2MB'];
  return PGlite.create(resolve(dataDir, 'postgres'), { startParams, extensions: { pg_trgm } });
}
