// Reaches a release only through its command line and its API, so that this works on the build of any release.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

export const KEY = 'invented-key-of-the-recorded-release';

/** @typedef {{ team: string, teamId: string, path: string, base64: string }} Import */
/** @typedef {ReturnType<typeof teamClient>} Team */

/**
 * The caller's own settings are left out, so that they cannot put a real instance into the repository.
 * @param {string} dataDir
 * @returns {NodeJS.ProcessEnv}
 */
function settingsFor(dataDir) {
  return { GLACIS_DATA_DIR: dataDir, GLACIS_PORT: '0', GLACIS_ADMIN_KEY: KEY, GLACIS_RATE_LIMIT: '0' };
}

/**
 * @param {string} checkout
 * @param {string} dataDir
 * @param {string[]} args
 * @returns {void}
 */
export function runCommand(checkout, dataDir, args) {
  execFileSync(process.execPath, [join(checkout, 'dist/cli/main.js'), ...args], {
    env: settingsFor(dataDir),
  });
}

/**
 * @template Result
 * @param {string} checkout
 * @param {string} dataDir
 * @param {(url: string) => Promise<Result>} work
 * @returns {Promise<Result>}
 */
export async function withServer(checkout, dataDir, work) {
  const server = spawn(process.execPath, [join(checkout, 'dist/cli/main.js'), 'serve'], {
    env: settingsFor(dataDir),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  try {
    const [greeting] = await once(createInterface(server.stdout), 'line');
    return await work(new URL(greeting.slice(greeting.indexOf('http'))).origin);
  } finally {
    server.kill();
    await closed;
  }
}

/**
 * @param {string} url
 * @param {{ id: string, name: string }} team
 * @param {string} [key]
 */
export function teamClient(url, { id, name }, key = KEY) {
  /** @type {Import[]} */
  const imports = [];

  /** @type {(method: string, path: string, body?: string | Buffer) => Promise<Response>} */
  const request = (method, path, body) =>
    fetch(url + path, {
      method,
      headers: { 'X-API-Key': key, 'X-Team-Id': id, 'Content-Type': 'application/json' },
      ...(body !== undefined && { body: new Blob([Buffer.from(body)]) }),
    });

  /** @type {(...args: Parameters<typeof request>) => ReturnType<Response['json']>} */
  const rest = async (method, path, body) => {
    const response = await request(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path} gave ${await response.text()}`);
    return response.json();
  };

  /**
   * Gives the value of the first root field.
   * @type {(query: string, variables?: object) => ReturnType<Response['json']>}
   */
  const graphql = async (query, variables = {}) => {
    const { data, errors } = await rest('POST', '/graphql', JSON.stringify({ query, variables }));
    const problems = errors ?? Object.values(data).flatMap((payload) => payload?.userErrors ?? []);
    if (problems.length > 0) throw new Error(`${query} gave ${JSON.stringify(problems)}`);
    return Object.values(data)[0];
  };

  return {
    id,
    name,
    imports,
    request,
    rest,
    graphql,
    /** @type {(call: string, selection?: string) => ReturnType<typeof graphql>} */
    mutate: (call, selection = '') => graphql(`mutation { ${call} { ${selection} userErrors { message } } }`),
    /**
     * Notes a file that the tests import again after an upgrade.
     * @type {(path: string, content: string | Buffer) => void}
     */
    noteImport(path, content) {
      imports.push({ team: name, teamId: id, path, base64: Buffer.from(content).toString('base64') });
    },
  };
}

/**
 * @param {string} url
 * @param {string} name
 * @returns {Promise<Team>}
 */
export async function newTeam(url, name) {
  const operator = teamClient(url, { id: '', name: 'Default' });
  const { team } = await operator.mutate(`teamCreate(name: "${name}")`, 'team { id name }');
  const client = teamClient(url, team);
  await client.mutate('scopeAdd(entries: ["example.com"])');
  return client;
}

/**
 * @param {() => boolean | Promise<boolean>} isDone
 * @returns {Promise<void>}
 */
export async function waitUntil(isDone) {
  const deadline = AbortSignal.timeout(120_000);
  while (!(await isDone())) await sleep(100, undefined, { signal: deadline });
}
