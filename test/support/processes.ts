import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';

export const projectPath = (path = '') => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const GLACIS = [process.execPath, projectPath('dist/cli/main.js')];

/** Whoever runs the tests may have settings that point at a real instance. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(GLACIS_|DATABASE_URL$)/.test(name)),
);

export function launch([program, ...args], { env = {}, cwd = projectPath() } = {}) {
  // Port 9 is closed: a command whose test forgot to name a server must not find one.
  const child = spawn(program, args, {
    cwd,
    env: { ...inherited, GLACIS_URL: 'http://127.0.0.1:9', ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

export function run(command, { input = '', ...options } = {}) {
  const { child, ended } = launch(command, options);
  child.stdin.end(input);
  return ended;
}

/** Waits until a launched program has printed these words. */
export function outputWith({ child, output, ended }, words) {
  return new Promise((resolve, reject) => {
    child.stdout.on('data', () => output.stdout.includes(words) && resolve(output.stdout));
    void ended.then(() => reject(new Error(`It did not start: ${output.stderr}`)));
  });
}

/** Starts `glacis serve` on a free loopback port, and waits until it is ready. */
export async function serve(env, { command = GLACIS, cwd = projectPath(), args = [] } = {}) {
  const { child, output, ended } = launch([...command, 'serve', ...args], {
    env: { GLACIS_PORT: '0', GLACIS_RATE_LIMIT: '0', ...env },
    cwd,
  });
  await outputWith({ child, output, ended }, 'import findings');
  return {
    url: /GraphiQL: (\S+)\/graphql/.exec(output.stdout)?.[1],
    key: /only this once: (\S+)/.exec(output.stdout)?.[1] ?? env.GLACIS_ADMIN_KEY,
    output,
    pid: child.pid,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

/** For a program that cannot pick one itself. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
