import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const GLACIS = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/**
 * Runs `glacis demo`, which ends with this process, and this process with it.
 * @returns {Promise<{ url: string, key: string }>}
 */
export function startDemo() {
  const demo = spawn(process.execPath, [GLACIS, 'demo'], { stdio: ['ignore', 'pipe', 'inherit'] });
  demo.on('exit', (code) => process.exit(code ?? 1));
  process.on('exit', () => demo.kill());
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => demo.kill());

  return new Promise((resolve) => {
    let greeting = '';
    demo.stdout.setEncoding('utf8').on('data', (text) => {
      process.stdout.write(text);
      greeting += text;
      const [, url, key] = /GraphiQL: (\S+)\/graphql.*already: (\S+)\n/s.exec(greeting) ?? [];
      if (url && key) resolve({ url, key });
    });
  });
}
