import type { Command } from 'commander';
import { messageOf } from '../primitives/errors.js';
import { formatCount, LIMITS } from '../primitives/limits.js';
import { Receipt } from '../rest/receipt.js';
import { connect, ConnectionError } from './client.js';
import { report, warn } from './output.js';
import { withProgress } from './progress.js';
import { sourcesOf, type Source } from './sources.js';

interface Destination {
  /** The run's noun, which is also the option that names an existing one. */
  run: 'scan' | 'enumeration';
  createPath: string;
  appendPath(id: string): string;
}

type ImportOptions = Partial<Record<'name' | Destination['run'], string>>;

const SHOWN_REJECTIONS = 20;

function describeReceipt(
  { label }: Source,
  receipt: ReturnType<typeof Receipt.parse>,
  run: string,
): string[] {
  const shown = receipt.rejected.slice(0, SHOWN_REJECTIONS);
  const unshown = receipt.rejected_count - shown.length;
  return [
    `${label}: ${receipt.message} (${run} ${receipt.id})`,
    ...shown.map(({ line, reason }) => `  line ${line}: ${reason}`),
    ...(unshown > 0
      ? [`  and ${formatCount(unshown)} more: see --json, or receipt ${receipt.receipt_id}`]
      : []),
  ];
}

/** A file that is refused does not hold up the others, but the exit code tells of it. */
async function importFiles(paths: string[], destination: Destination, command: Command): Promise<void> {
  const options = command.opts<ImportOptions>();
  const sources = sourcesOf(paths);
  const client = await connect(command);
  let runId = options[destination.run];
  for (const source of sources) {
    const name = options.name ?? source.fileName?.slice(0, LIMITS.nameLength) ?? '';
    const [method, path] =
      runId === undefined
        ? ['POST', `${destination.createPath}?${new URLSearchParams({ name }).toString()}`]
        : ['PATCH', destination.appendPath(encodeURIComponent(runId))];
    try {
      const reply = await withProgress(source, (body) => client.send(method, path, body));
      const receipt = Receipt.loose().parse(reply);
      report(command, { ...receipt, file: source.label }, describeReceipt(source, receipt, destination.run));
      if (options.name !== undefined) runId = receipt.id;
    } catch (error) {
      if (error instanceof ConnectionError) throw error;
      warn(`glacis: ${source.label}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

function addKind(parent: Command, kind: string, description: string, destination: Destination): void {
  const { run } = destination;
  parent
    .command(kind)
    .description(description)
    .argument('[paths...]', 'files or folders, plain or gzipped; standard input if none, or for -')
    .option('--name <name>', `put all files in one new ${run} of this name, not each in its own`)
    .option(`--${run} <id>`, `add to this ${run}`)
    .action((paths: string[], _options: unknown, command: Command) =>
      importFiles(paths, destination, command),
    );
}

export function addImportCommand(program: Command): void {
  const parent = program.command('import').description('send scanner output to the server');
  addKind(parent, 'findings', 'import nuclei results: JSON Lines or a JSON array', {
    run: 'scan',
    createPath: 'v1/scans/import',
    appendPath: (id) => `v1/scans/${id}/import`,
  });
  addKind(
    parent,
    'assets',
    'import httpx, naabu, subfinder, dnsx or tlsx JSON, nmap XML, or a list of hosts',
    {
      run: 'enumeration',
      createPath: 'v1/assets',
      appendPath: (id) => `v1/assets/${id}/contents`,
    },
  );
}
