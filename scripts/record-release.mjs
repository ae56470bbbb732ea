// Records a release as what every later one must stay compatible with: its GraphQL schema and OpenAPI document, and an
// instance of invented data as a data folder, a backup, and the release's own answers about it.
// Its argument is a built checkout of the release, by default this one.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { projectPath } from './lib/project.mjs';
import { recordAnswers } from './release/answers.mjs';
import { fillCases } from './release/cases.mjs';
import { fillEstate } from './release/estate.mjs';
import { KEY, runCommand, withServer } from './release/instance.mjs';

const checkout = resolve(process.argv[2] ?? projectPath());
const schemaFile = join(checkout, 'graphql/schema.graphql');
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const commit = execFileSync('git', ['rev-parse', '--short=7', 'HEAD'], { cwd: checkout, encoding: 'utf8' });
const output = projectPath('test/fixtures/releases', `${version}-${commit.trim()}`);

const dataDir = mkdtempSync(join(tmpdir(), 'glacis-release-'));
process.once('exit', () => rmSync(dataDir, { recursive: true, force: true }));

const { estate, cases, keys, openApi } = await withServer(checkout, dataDir, async (url) => ({
  cases: await fillCases(url),
  ...(await fillEstate(url)),
  openApi: await (await fetch(`${url}/openapi.json`)).text(),
}));

// Both are made before the questions are asked, since reading a leak adds to the audit log.
mkdirSync(output, { recursive: true });
runCommand(checkout, dataDir, ['backup', join(output, 'backup.jsonl.gz')]);
const archive = execFileSync('tar', ['-c', '--numeric-owner', '-C', dataDir, '.'], { maxBuffer: Infinity });
// The cluster holds three nearly equal databases, which only a wide window stores once.
const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
writeFileSync(join(output, 'data-folder.tar.br'), brotliCompressSync(archive, { params }));

const answers = await withServer(checkout, dataDir, (url) =>
  recordAnswers(url, readFileSync(schemaFile, 'utf8'), estate, cases),
);
const imports = [estate, ...cases].flatMap((team) => team.imports);
const record = { key: KEY, keys, answers, imports };
writeFileSync(join(output, 'record.json.gz'), gzipSync(JSON.stringify(record, null, 1)));

copyFileSync(schemaFile, projectPath('test/contract/released/schema.graphql'));
writeFileSync(projectPath('test/contract/released/openapi.json'), `${openApi}\n`);
console.log(`Wrote ${output} and test/contract/released.`);
