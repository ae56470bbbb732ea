#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { packageVersion } from '../primitives/package-files.js';
import { escapeControls } from '../primitives/terminal.js';
import { addBackupCommand } from './backup.js';
import { addDemoCommand } from './demo.js';
import { addExportCommand } from './export.js';
import { addFeedsCommand } from './feeds.js';
import { addFindingsCommand } from './findings.js';
import { addFixesCommand } from './fixes.js';
import { addImportCommand } from './import.js';
import { addKeyCommand } from './key.js';
import { addLoginCommand } from './login.js';
import { exitWith } from './output.js';
import { addPolicyCommand } from './policy.js';
import { addReportCommand } from './report.js';
import { addRestoreCommand } from './restore.js';
import { addResumeCommand } from './resume.js';
import { addRetestCommand } from './retest.js';
import { addSchemaCommand } from './schema.js';
import { addScopeCommand } from './scope.js';
import { addServeCommand } from './serve.js';
import { addTeamCommand } from './team.js';
import { WASM_FLAGS } from './wasm-flags.js';
import { addWorkerCommand } from './worker.js';

setFlagsFromString(WASM_FLAGS.join(' '));

const program = new Command('glacis')
  .description('Self-hosted exposure management. Client commands use GLACIS_URL and GLACIS_API_KEY.')
  .version(packageVersion())
  .option('--json', 'print a machine-readable result')
  .option('--team <team>', 'the team to act in, by id or name')
  // A mistake quotes an argument, which may be a file name that the shell filled in.
  .configureOutput({ outputError: (text, write) => write(escapeControls(text)) })
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see the usage.');

for (const addCommand of [
  addServeCommand,
  addWorkerCommand,
  addDemoCommand,
  addImportCommand,
  addFindingsCommand,
  addFixesCommand,
  addRetestCommand,
  addExportCommand,
  addReportCommand,
  addFeedsCommand,
  addTeamCommand,
  addKeyCommand,
  addLoginCommand,
  addScopeCommand,
  addPolicyCommand,
  addBackupCommand,
  addRestoreCommand,
  addResumeCommand,
  addSchemaCommand,
]) {
  addCommand(program);
}

await program.parseAsync().catch(exitWith);
