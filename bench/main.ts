// docs/performance.md says what is measured, and how.
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { FULL, QUICK, tenthOf, type Sizes } from './data/sizes.js';
import { copyOf, embedded, onPostgres, type Instance } from './harness/instances.js';
import { startPostgres } from './harness/postgres.js';
import { mediansOf, tablePrinter, type Figure } from './harness/report.js';
import { measureConsole } from './work/console.js';
import { measureEmbedded, measureEmbeddedRatios } from './work/embedded.js';
import { measureGraph } from './work/graph.js';
import { measureImports } from './work/imports.js';
import { measureLargeChanges } from './work/large-changes.js';
import { measureLargeRequests } from './work/large-requests.js';
import { measureLists } from './work/lists.js';
import { measureMemory } from './work/memory.js';
import { measureOwned } from './work/owned.js';
import { measurePeer } from './work/peer.js';
import { measureRetests } from './work/retests.js';
import { measureSearch } from './work/search.js';

const PARTS = [
  'lists',
  'owned',
  'graph',
  'search',
  'peer',
  'imports',
  'changes',
  'memory',
  'retests',
  'embedded',
  'embedded-ratios',
  'requests',
  'console',
] as const;
type Part = (typeof PARTS)[number];

const options = new Command('npm run bench --')
  .option('--quick', 'a small estate and few rounds, to see that all works')
  .option('--json', 'print the figures as JSON')
  .option('--keep <folder>', 'seed the data here, or use what an earlier run seeded')
  .addOption(new Option('--only <parts...>', 'measure just these').choices(PARTS))
  .option('--runs <count>', 'measure each part this often, and give the medians', Number, 1)
  .option('--match <pattern>', 'of the lists, just those like "3 sort_desc=name" that this matches', '')
  .parse()
  .opts<{ quick?: boolean; json?: boolean; keep?: string; only?: Part[]; match: string; runs: number }>();

const plan = options.quick
  ? { sizes: QUICK, effort: { rounds: 5, patienceMs: 0 }, megabytes: 30, retests: 200 }
  : { sizes: FULL, effort: { rounds: 21, patienceMs: 1500 }, megabytes: 1000, retests: 3000 };

async function measure(folder: string): Promise<void> {
  const { sizes, effort } = plan;
  const wanted = new RegExp(options.match);
  await using postgres = await startPostgres(join(folder, 'postgres'));
  // Seeding takes minutes, so only what a part asks for is made.
  const seeded = (wantedSizes: Sizes): (() => Promise<Instance>) => {
    let instance: Promise<Instance> | undefined;
    return () => (instance ??= onPostgres(folder, postgres, wantedSizes));
  };
  const tenth = seeded(tenthOf(sizes));
  const full = seeded(sizes);
  const parts: Record<Part, () => Promise<AsyncIterable<Figure>>> = {
    lists: async () => measureLists(await tenth(), await full(), effort, wanted),
    owned: async () => measureOwned(await full(), effort),
    search: async () => measureSearch('Search for a rare word', await tenth(), await full(), effort),
    changes: async () => measureLargeChanges(postgres, await tenth(), await full()),
    graph: async () => measureGraph(await full(), effort),
    peer: async () => measurePeer(postgres, await full(), effort.rounds * 10),
    imports: async () => measureImports(folder, postgres, await tenth(), await full()),
    memory: async () => measureMemory(folder, postgres, await tenth(), plan.megabytes),
    retests: async () => measureRetests((await copyOf(postgres, await tenth())).storage, plan.retests),
    embedded: async () => measureEmbedded(await embedded(folder, tenthOf(sizes)), effort, wanted),
    'embedded-ratios': async () =>
      measureEmbeddedRatios(
        await embedded(folder, tenthOf(tenthOf(sizes))),
        await embedded(folder, tenthOf(sizes)),
        effort,
        plan.retests,
      ),
    requests: async () => measureLargeRequests(await embedded(folder, tenthOf(sizes))),
    console: async () => measureConsole(await embedded(folder, tenthOf(sizes)), effort),
  };

  const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}, PostgreSQL ${postgres.version}`;
  // Under --json the tables show progress, out of the way.
  const print = options.json ? console.error : console.log;
  const printFigure = tablePrinter(print);
  const figures: Figure[] = [];
  print(machine);
  for (const part of options.only ?? PARTS) {
    const runs: Figure[] = [];
    for (let run = 0; run < options.runs; run++) {
      for await (const figure of await parts[part]()) {
        runs.push(figure);
        printFigure(figure);
      }
    }
    figures.push(...mediansOf(runs));
  }
  if (options.runs > 1) {
    print(`\nThe medians of ${options.runs} runs`);
    figures.forEach(tablePrinter(print));
  }
  if (options.json) console.log(JSON.stringify({ machine, sizes, figures }, null, 2));
}

const folder = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), 'glacis-bench-'));
mkdirSync(folder, { recursive: true });
// PostgreSQL may run as another user.
chmodSync(folder, 0o755);
try {
  await measure(folder);
} catch (error) {
  // The whole error of a comparison holds both answers.
  console.error(error instanceof Error ? error.stack : error);
  process.exitCode = 1;
} finally {
  if (!options.keep) rmSync(folder, { recursive: true });
}
