import type { Command } from 'commander';
import { messageOf } from '../primitives/errors.js';

export interface GlobalOptions {
  json?: boolean;
  team?: string;
}

/** Names and scanner output are other people's text, and must not steer the terminal or fake a line. */
export function printable(text: string): string {
  return text.replaceAll(/\p{Cc}+/gu, ' ');
}

export function warn(message: string): void {
  console.error(printable(message));
}

export function exitWith(error: unknown): never {
  warn(`glacis: ${messageOf(error)}`);
  process.exit(1);
}

export function table(rows: string[][]): string[] {
  const widths =
    rows[0]?.map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Prints the result as one line of JSON under `--json`, and else the lines for people. */
export function report(command: Command, result: unknown, lines: string[]): void {
  console.log(
    command.optsWithGlobals<GlobalOptions>().json ? JSON.stringify(result) : lines.map(printable).join('\n'),
  );
}
