// Seeded databases, made once for each folder.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seed, type Seeded } from '../data/seed.js';
import type { Sizes } from '../data/sizes.js';
import { query, type Postgres } from './postgres.js';
import { startGlacis, type Storage } from './processes.js';

export interface Instance extends Seeded {
  name: string;
  sizes: Sizes;
  storage: Storage;
}

async function seededOnce(
  folder: string,
  { name, sizes, storage }: Omit<Instance, keyof Seeded>,
  empty: () => unknown,
): Promise<Instance> {
  const record = join(folder, `${name}.json`);
  if (!existsSync(record)) {
    console.error(`Seeding ${sizes.findings.toLocaleString('en-US')} findings (${name})…`);
    await empty();
    await using glacis = await startGlacis(storage);
    writeFileSync(record, JSON.stringify(await seed(glacis.client, sizes)));
  }
  return { ...(JSON.parse(readFileSync(record, 'utf8')) as Seeded), name, sizes, storage };
}

export async function onPostgres(folder: string, postgres: Postgres, sizes: Sizes): Promise<Instance> {
  const name = `findings_${sizes.findings}`;
  const url = postgres.urlOf(name);
  const instance = await seededOnce(folder, { name, sizes, storage: { DATABASE_URL: url } }, () =>
    postgres.recreate(name),
  );
  // A folder that was kept may be a migration behind.
  await (await startGlacis(instance.storage))[Symbol.asyncDispose]();
  // What autovacuum would have done a minute later.
  await query(url, 'VACUUM ANALYZE');
  await query(url, 'CHECKPOINT');
  return instance;
}

/** For work that writes, so that the seeded data stays as it is. */
export async function copyOf(postgres: Postgres, instance: Instance): Promise<Instance> {
  return {
    ...instance,
    storage: { ...instance.storage, DATABASE_URL: await postgres.recreate('copy', instance.name) },
  };
}

export function embedded(folder: string, sizes: Sizes): Promise<Instance> {
  const name = `embedded_${sizes.findings}`;
  const dataDir = join(folder, name);
  return seededOnce(folder, { name, sizes, storage: { GLACIS_DATA_DIR: dataDir } }, () =>
    rmSync(dataDir, { recursive: true, force: true }),
  );
}
