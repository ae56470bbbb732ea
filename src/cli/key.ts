import { Option, type Command } from 'commander';
import { excerpt } from '../primitives/text.js';
import { DAY_MS, parseTimestamp } from '../primitives/time.js';
import { graphql } from './client.js';
import { exitWith, report, table, warn } from './output.js';

interface ApiKey {
  id: string;
  name: string;
  access: string;
  user: { email: string };
  pinnedTeam: { name: string } | null;
  expiresAt: string | null;
  revokedAt: string | null;
}

interface CreateOptions {
  access: string;
  pin?: boolean;
  expires?: string;
  user?: string;
}

const KEY = 'id name access user { email } pinnedTeam { id name } createdAt expiresAt revokedAt';

function parseExpiry(text: string): string {
  const days = /^(\d{1,5}) ?d(?:ays?)?$/i.exec(text.trim())?.[1];
  const time = days ? new Date(Date.now() + Number(days) * DAY_MS) : parseTimestamp(text);
  if (!time)
    throw new Error(
      `--expires takes days, like 90d, or a date with the year first, like 2030-01-31, not ${excerpt(text)}.`,
    );
  return time.toISOString();
}

function stateOf({ revokedAt, expiresAt }: ApiKey): string {
  if (revokedAt) return 'revoked';
  if (!expiresAt) return 'active';
  return Date.parse(expiresAt) <= Date.now() ? 'expired' : `until ${expiresAt.slice(0, 10)}`;
}

async function list(_options: unknown, command: Command): Promise<void> {
  const keys = await graphql<ApiKey[]>(command, `{ apiKeys { ${KEY} } }`);
  const rows = keys.map((key) => [
    key.id,
    key.name,
    key.user.email,
    key.access.toLowerCase(),
    key.pinnedTeam?.name ?? '',
    stateOf(key),
  ]);
  report(command, keys, table([['ID', 'NAME', 'USER', 'ACCESS', 'PINNED TO', 'STATE'], ...rows]));
}

async function create(
  name: string,
  { access, pin, expires, user }: CreateOptions,
  command: Command,
): Promise<void> {
  // An unset shell variable must not yield a key to the caller's own account.
  if (user?.trim() === '') throw new Error('--user takes an email address.');
  const input = {
    name,
    access: access.toUpperCase(),
    isPinned: pin,
    userEmail: user,
    expiresAt: expires === undefined ? undefined : parseExpiry(expires),
  };
  const { apiKey, secret } = await graphql<{ apiKey: ApiKey; secret: string }>(
    command,
    `mutation ($input: ApiKeyInput!) { apiKeyCreate(input: $input) { apiKey { ${KEY} } secret userErrors { message } } }`,
    { input },
  );
  // Only the secret goes to standard output, for `KEY=$(glacis key create …)`.
  warn(`Made key ${apiKey.id} for ${apiKey.user.email}. Its secret is shown only this once:`);
  report(command, { ...apiKey, secret }, [secret]);
}

async function revoke(id: string, _options: unknown, command: Command): Promise<void> {
  const { apiKey } = await graphql<{ apiKey: ApiKey }>(
    command,
    `mutation ($id: ID!) { apiKeyRevoke(id: $id) { apiKey { ${KEY} } userErrors { message } } }`,
    { id },
  );
  report(command, apiKey, [`Revoked the key ${apiKey.name}.`]);
}

async function recover({ user }: { user?: string }, command: Command): Promise<void> {
  const settings = (await import('../server/settings.js')).readSettings(process.env);
  const key = await (await import('../server/maintenance.js')).recoverKey(settings, user, exitWith);
  warn(
    `Made a key for the operator ${key.email}. Their other keys still work until revoked. It is shown only this once:`,
  );
  report(command, key, [key.secret]);
}

export function addKeyCommand(program: Command): void {
  const key = program.command('key').description('manage API keys');
  key.command('list', { isDefault: true }).description('list the keys that you may revoke').action(list);
  key
    .command('create <name>')
    .description('make a key, and print it once')
    .addOption(
      new Option('--access <access>', 'what it may do').choices(['full', 'read', 'upload']).default('full'),
    )
    .option('--pin', 'confine it to the team')
    .option('--expires <when>', 'days, like 90d, or a date')
    .option('--user <email>', 'make it for another member (admins)')
    .action(create);
  key.command('revoke <id>').description('end a key').action(revoke);
  key
    .command('recover')
    .description(
      'make a new operator key on the database itself; stop the server first if it is the embedded one',
    )
    .option('--user <email>', 'which operator; the first by default')
    .action(recover);
}
