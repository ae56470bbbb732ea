// Adds a backup of the demo's invented data to test/fixtures/backups, which every later release must open.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { projectPath, runNode } from './lib/project.mjs';

/** The test of the fixtures signs in with it. */
const KEY = 'invented-key-of-the-backup-fixtures0';

/**
 * @param {string} path
 * @returns {string}
 */
const built = (path) => pathToFileURL(projectPath('dist', path)).href;

runNode(['scripts/setup.mjs']);
/** @type {{ readSettings: (environment: NodeJS.ProcessEnv) => object }} */
const { readSettings } = await import(built('server/settings.js'));
/** @type {{ startServer: (settings: object, onLost: (error: Error) => void) => Promise<{ url: string, close: () => Promise<void> }> }} */
const { startServer } = await import(built('server/server.js'));
/** @type {{ startPracticeSite: () => Promise<{ url: string, close: () => Promise<void> }> }} */
const { startPracticeSite } = await import(built('server/practice-site.js'));
/** @type {{ fillDemo: (url: string, key: string, siteUrl: string) => Promise<void> }} */
const { fillDemo } = await import(built('cli/demo-data.js'));
/** @type {{ packageVersion: () => string }} */
const { packageVersion } = await import(built('primitives/package-files.js'));

const folder = mkdtempSync(join(tmpdir(), 'glacis-fixture-'));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
const environment = {
  GLACIS_DATA_DIR: folder,
  GLACIS_PORT: '0',
  GLACIS_ADMIN_KEY: KEY,
  GLACIS_SCOPE: '127.0.0.1',
};
const server = await startServer(readSettings(environment), (error) => {
  throw error;
});
const site = await startPracticeSite();
await fillDemo(server.url, KEY, site.url);
await server.close();
await site.close();

const migration = String(readdirSync(projectPath('migrations')).length).padStart(3, '0');
const fixture = `test/fixtures/backups/${packageVersion()}-${migration}.jsonl.gz`;
// The caller's own settings must not put a real instance into the repository.
runNode(['dist/cli/main.js', 'backup', fixture], { ...environment, DATABASE_URL: '', GLACIS_API_KEY: '' });
console.log(`Wrote ${fixture}.`);
