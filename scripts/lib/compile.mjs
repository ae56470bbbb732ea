import { chmodSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { projectPath, runNode } from './project.mjs';

/** @returns {void} */
export function generatePrismaClient() {
  runNode([projectPath('node_modules/prisma/build/index.js'), 'generate', '--schema', 'schema.prisma'], {
    CHECKPOINT_DISABLE: '1',
    // Prisma downloads a schema engine that `generate` never runs, unless this names an existing file.
    PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  });
}

/** These find files beside their own, or are large and seldom used. */
const UNBUNDLED = /^(?:@prisma\/client\/runtime|@graphql-yoga\/render-graphiql|(?:open|pino|piscina)$)/;

/**
 * Node takes a third of a server's start to find and read its 2,000 modules, so the command is bundled in place.
 * Worker threads and tests load the modules beside it. Chunks lie as deep as those, for `packagePath`.
 * @returns {Promise<void>}
 */
async function bundleCommand() {
  const { build } = await import('rolldown');
  await build({
    input: { 'cli/main': projectPath('dist/cli/main.js') },
    platform: 'node',
    external: UNBUNDLED,
    // Otherwise graphql looks for a second copy of itself at every test of a type, which slows each field.
    transform: { define: { 'process.env.NODE_ENV': '"production"' } },
    // V8 keeps a file's text, and one character beyond Latin-1 doubles its size.
    output: {
      dir: projectPath('dist'),
      chunkFileNames: 'chunks/[name]-[hash].js',
      charset: 'ascii',
      comments: { jsdoc: false, annotation: false },
    },
  });
}

/**
 * Types are checked by `npm run typecheck`; skipping that here keeps the first start short.
 * @returns {Promise<void>}
 */
export async function compile() {
  mkdirSync(projectPath('dist'), { recursive: true });
  for (const entry of readdirSync(projectPath('dist'))) {
    if (entry !== 'console') rmSync(projectPath('dist', entry), { recursive: true });
  }
  runNode([projectPath('node_modules/typescript/bin/tsc'), '--noCheck']);
  await bundleCommand();
  chmodSync(projectPath('dist/cli/main.js'), 0o755);
}

/** @returns {void} */
export function buildConsole() {
  // Under a test runner's NODE_ENV, Vite would bundle React's development build.
  runNode([projectPath('node_modules/vite/bin/vite.js'), 'build', 'console'], { NODE_ENV: 'production' });
}
