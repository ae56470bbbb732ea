import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { expect, onTestFinished, test } from 'vitest';
import { POSTGRES_URL } from '../support/databases.js';
import { emptyDatabase } from '../support/instances.js';
import { projectPath } from '../support/processes.js';

test.skipIf(POSTGRES_URL)('a server without pg_trgm gets all but the two indexes that need it', async () => {
  const database = await PGlite.create(join((await emptyDatabase()).GLACIS_DATA_DIR, 'postgres'));
  onTestFinished(() => database.close());
  for (const file of readdirSync(projectPath('migrations')).toSorted())
    await database.exec(readFileSync(projectPath(`migrations/${file}`), 'utf8'));
  const { rows } = await database.query(
    `SELECT to_regclass('endpoint_tally')::text AS hosts, to_regclass('asset_text_idx')::text AS index`,
  );
  expect(rows).toEqual([{ hosts: 'endpoint_tally', index: null }]);
});
