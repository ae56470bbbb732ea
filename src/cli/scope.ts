import type { Command } from 'commander';
import { splitList } from '../primitives/text.js';
import { graphql } from './client.js';
import { report } from './output.js';

interface ScopeEntry {
  value: string;
  kind: string;
}

function reportScope(command: Command, scope: ScopeEntry[]): void {
  const empty = 'The scope is empty. Add to it with `glacis scope add example.com 192.0.2.0/24`.';
  report(command, scope, scope.length > 0 ? scope.map(({ value }) => value) : [empty]);
}

async function list(_options: unknown, command: Command): Promise<void> {
  reportScope(command, await graphql<ScopeEntry[]>(command, '{ scope { value kind } }'));
}

async function change(command: Command, mutation: string, entries: string[]): Promise<void> {
  const { scope } = await graphql<{ scope: ScopeEntry[] }>(
    command,
    `mutation ($entries: [String!]!) { ${mutation}(entries: $entries) { scope { value kind } userErrors { message } } }`,
    { entries: entries.flatMap(splitList) },
  );
  reportScope(command, scope);
}

export function addScopeCommand(program: Command): void {
  const scope = program.command('scope').description('manage the domains and ranges that a team owns');
  scope.command('list', { isDefault: true }).description("list the team's scope").action(list);
  scope
    .command('add <entries...>')
    .description('add domains, addresses or CIDR ranges (operators)')
    .action((entries: string[], _options: unknown, command: Command) => change(command, 'scopeAdd', entries));
  scope
    .command('remove <entries...>')
    .description('remove entries (operators)')
    .action((entries: string[], _options: unknown, command: Command) =>
      change(command, 'scopeRemove', entries),
    );
}
