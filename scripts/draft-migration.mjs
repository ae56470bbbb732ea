// Prints the SQL that takes a database from migrations/ to schema.prisma. With --check, fails if there is any.
// It uses the WebAssembly build of Prisma's schema engine, since the native one is a separate download.
import { readdirSync, readFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { bindMigrationAwareSqlAdapterFactory } from '@prisma/driver-adapter-utils';
import { PrismaPGlite } from 'pglite-prisma-adapter';
import { projectPath } from './lib/project.mjs';

/** @returns {Promise<typeof import('@prisma/schema-engine-wasm').SchemaEngine>} */
async function loadSchemaEngine() {
  const bindingsUrl = import.meta.resolve('@prisma/schema-engine-wasm/schema_engine_bg');
  const bindings = await import(bindingsUrl);
  const binary = readFileSync(new URL('schema_engine_bg.wasm', bindingsUrl));
  const { instance } = await WebAssembly.instantiate(binary, { './schema_engine_bg.js': bindings });
  bindings['__wbg_set_wasm'](instance.exports);
  /** @type {() => void} */ (instance.exports['__wbindgen_start'])();
  return bindings.SchemaEngine;
}

const database = await PGlite.create({ extensions: { pg_trgm } });
for (const file of readdirSync(projectPath('migrations')).toSorted()) {
  await database.exec(readFileSync(projectPath('migrations', file), 'utf8'));
}

const content = readFileSync(projectPath('schema.prisma'), 'utf8');
const files = [{ path: 'schema.prisma', content }];
const SchemaEngine = await loadSchemaEngine();
const engine = await SchemaEngine.new(
  { datamodels: [['schema.prisma', content]] },
  () => {},
  bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(database)),
);
const difference = await engine.diff({
  from: { tag: 'schemaDatasource', files, configDir: '.' },
  to: { tag: 'schemaDatamodel', files },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});

const hasDrifted = difference.exitCode !== 0;
console.log(hasDrifted ? difference.stdout : 'The migrations match schema.prisma.');
process.exit(hasDrifted && process.argv.includes('--check') ? 1 : 0);
