import type { Command } from 'commander';
import type { z } from 'zod';
import { messageOf } from '../primitives/errors.js';
import { formatCount } from '../primitives/limits.js';
import { Receipt } from '../rest/imports/receipt.js';
import { connect, ConnectionError } from './client.js';
import { report, warn } from './output.js';
import { withProgress } from './progress.js';
import type { Source } from './sources.js';

type Reply = z.output<typeof Receipt>;

export interface Upload {
  /** What the reply's id is the id of. */
  noun: string;
  /** `previous` is the receipt of the last source that was taken. */
  routeFor(source: Source, previous: Reply | undefined): { method: string; path: string };
}

const SHOWN_REJECTIONS = 20;

function describeReceipt({ label }: Source, receipt: Reply, noun: string): string[] {
  const shown = receipt.rejected.slice(0, SHOWN_REJECTIONS);
  const unshown = receipt.rejected_count - shown.length;
  return [
    `${label}: ${receipt.message} (${noun} ${receipt.id})`,
    ...shown.map(({ file, line, reason }) => `  ${file ? `${file}, ` : ''}line ${line}: ${reason}`),
    ...(unshown > 0
      ? [`  and ${formatCount(unshown)} more: see --json, or receipt ${receipt.receipt_id}`]
      : []),
  ];
}

export function withQuery(path: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return `${path}?${new URLSearchParams(given).toString()}`;
}

/** A source that is refused does not hold up the others, but the exit code tells of it. */
export async function uploadAll(command: Command, sources: Source[], upload: Upload): Promise<void> {
  const client = await connect(command);
  let previous: Reply | undefined;
  for (const source of sources) {
    const { method, path } = upload.routeFor(source, previous);
    try {
      const receipt = Receipt.loose().parse(
        await withProgress(source, (body) => client.send(method, path, body)),
      );
      report(command, { ...receipt, file: source.label }, describeReceipt(source, receipt, upload.noun));
      previous = receipt;
    } catch (error) {
      if (error instanceof ConnectionError) throw error;
      warn(`glacis: ${source.label}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}
