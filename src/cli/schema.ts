import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { packagePath } from '../primitives/package-files.js';

function printSchema({ whole }: { whole?: boolean }): void {
  console.log(
    readFileSync(packagePath(`graphql/${whole ? 'schema' : 'subgraph'}.graphql`), 'utf8').trimEnd(),
  );
}

export function addSchemaCommand(program: Command): void {
  program
    .command('schema')
    .description('print the schema of /subgraph, for a gateway or a registry; needs no server')
    .option('--whole', "print that of /graphql instead, for a client's types")
    .action(printSchema);
}
