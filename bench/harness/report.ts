import { timingOf } from './measure.js';

export interface Figure {
  /** The table that it belongs to. */
  part: string;
  work: string;
  values: Record<string, number>;
  /** Each target, and whether it was met. */
  targets: Record<string, boolean>;
}

/** One figure for each piece of work. A target counts as met if most runs met it. */
export function mediansOf(figures: Figure[]): Figure[] {
  const runsByWork = new Map<string, [Figure, ...Figure[]]>();
  for (const figure of figures) {
    const key = `${figure.part} ${figure.work}`;
    runsByWork.set(key, [figure, ...(runsByWork.get(key) ?? [])]);
  }
  return [...runsByWork.values()].map((runs) => {
    const [{ part, work, values, targets }] = runs;
    const middle = (valueOf: (run: Figure) => unknown): number =>
      timingOf(runs.map((run) => Number(valueOf(run)))).median;
    return {
      part,
      work,
      values: Object.fromEntries(
        Object.keys(values).map((name) => [name, middle((run) => run.values[name])]),
      ),
      targets: Object.fromEntries(
        Object.keys(targets).map((name) => [name, middle((run) => run.targets[name]) === 1]),
      ),
    };
  });
}

function spell(value: number | undefined): string {
  const digits = Math.abs(value ?? 0) < 2 ? 2 : Math.abs(value ?? 0) < 100 ? 1 : 0;
  return value?.toLocaleString('en-US', { maximumFractionDigits: digits }) ?? '';
}

/** Prints figures as Markdown, as they come. */
export function tablePrinter(print: (line: string) => void): (figure: Figure) => void {
  let heading = '';
  return ({ part, work, values, targets }) => {
    const columns = [part, ...Object.keys(values), 'Missed'];
    const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
    if (heading !== row(columns)) print(`\n${(heading = row(columns))}\n|${'---|'.repeat(columns.length)}`);
    const missed = Object.keys(targets).filter((target) => !targets[target]);
    print(row([work, ...Object.values(values).map(spell), missed.join('; ')]));
  };
}
