import { defineConfig } from 'vitest/config';
import { WASM_FLAGS } from './src/cli/wasm-flags.js';
import { projectPath } from './test/support/processes.js';

/** These need no shared server. */
const UNIT_TESTS = 'test/{engine,importers,primitives}/**/*.test.ts';

/** Few tests, and over half of the time. */
const LONG_TESTS = [
  // These start, stop and restore whole instances.
  'test/{cli/backup,cli/demo,cli/serve,contract/upgrade,federation/gateway,feeds/sync,network/stored-secrets}.test.ts',
  // These walk every field, route or filter.
  'test/{federation/caches,filters/one-filter,server/confinement,server/strict-parameters,server/tenancy}.test.ts',
  // These play a long history, or the same one in many orders.
  'test/{db/turns,feeds/import,findings/defectdojo,reports/episodes,reports/quarter}.test.ts',
  // These wait for callbacks or a server's start, or put each disguise of a site through a whole retest.
  'test/{retests/callbacks,retests/proof,server/http-clients}.test.ts',
  // These start the command anew for each step.
  'test/{cli/clients,cli/findings,cli/policy,cli/retest,owners/commands}.test.ts',
];

/** Patterns, separated by spaces. Vitest's own --exclude does not reach a project that has a list of its own. */
const LEFT_OUT = process.env.TEST_EXCLUDE?.split(' ') ?? [];

const withServer = (name: string, include: string | string[], exclude: string[] = []) => ({
  extends: true as const,
  // These need the build for their servers anyway, and Node loads it several times faster than Vite does the source.
  resolve: { alias: [{ find: /^(?:\.\.\/)+src\/(?=.*\.js$)/, replacement: projectPath('dist/') }] },
  test: {
    name,
    server: { deps: { external: [/\/dist\//] } },
    include: [include].flat(),
    exclude: [...exclude, ...LEFT_OUT],
    globalSetup: ['test/support/global-setup.ts'],
  },
});

export default defineConfig({
  // Otherwise graphql is loaded twice, once as a module and once as CommonJS.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    // Generous on purpose: no test is about speed, and a loaded machine must not fail one.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Many tests wait on a timer or another process, so two workers would leave two cores idle.
    maxWorkers: 3,
    // Loading the server's modules takes longer than most files' tests, so a worker does it once.
    isolate: false,
    restoreMocks: true,
    // As the command sets them, for the servers that run inside a worker.
    execArgv: WASM_FLAGS,
    expect: { requireAssertions: true, poll: { timeout: 60_000 } },
    projects: [
      { extends: true, test: { name: 'unit', include: [UNIT_TESTS] } },
      withServer('product', 'test/**/*.test.ts', [
        UNIT_TESTS,
        ...LONG_TESTS,
        'test/corpus/**',
        'test/install/**',
        'test/browser/**',
        'test/faults/**',
      ]),
      withServer('long', LONG_TESTS),
      withServer('corpus', 'test/corpus/*.test.ts'),
      { extends: true, test: { name: 'browser', include: ['test/browser/*.test.ts'] } },
      withServer('faults', 'test/faults/*.test.ts'),
      withServer('install', 'test/install/*.test.ts'),
    ],
  },
});
