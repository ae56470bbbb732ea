import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/**
 * @param {...string} parts
 * @returns {string}
 */
export function projectPath(...parts) {
  return join(root, ...parts);
}

/**
 * Runs a Node program in the project's folder. Its output is shown only if it fails.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {void}
 */
export function runNode(args, env = {}) {
  try {
    execFileSync(process.execPath, args, { cwd: root, env: { ...process.env, ...env }, stdio: 'pipe' });
  } catch (error) {
    const { stdout, stderr } = /** @type {{ stdout: Buffer, stderr: Buffer }} */ (error);
    console.error(`${String(stdout)}${String(stderr)}`);
    process.exit(1);
  }
}
