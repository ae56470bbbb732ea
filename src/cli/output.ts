import type { Command } from 'commander';
import { messageOf } from '../primitives/errors.js';
import { escapeControls } from '../primitives/terminal.js';

export interface GlobalOptions {
  json?: boolean;
  team?: string;
}

/** Names and scanner output are other people's text, and must not steer the terminal, fake a line or reverse one. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu;

export function printable(text: string): string {
  return text.replaceAll(CONTROLS, ' ');
}

export function warn(message: string): void {
  console.error(printable(message));
}

export function exitWith(error: unknown): never {
  warn(`glacis: ${messageOf(error)}`);
  process.exit(1);
}

export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths =
    cells[0]?.map((_cell, column) =>
      cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
    ) ?? [];
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** A table in which a row may have a remark, too long for a column, on a line beneath it. */
export function tableWithRemarks(
  header: string[],
  rows: { cells: string[]; remark?: string | null }[],
): string[] {
  return table([header, ...rows.map(({ cells }) => cells)]).flatMap((line, index) => {
    const remark = rows[index - 1]?.remark;
    return remark ? [line, `  ${remark}`] : line;
  });
}

/** Prints the result as one line of JSON under `--json`, and else the lines for people. */
export function report(command: Command, result: unknown, lines: string[]): void {
  console.log(
    command.optsWithGlobals<GlobalOptions>().json
      ? escapeControls(JSON.stringify(result))
      : lines.map(printable).join('\n'),
  );
}
