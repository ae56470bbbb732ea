import type { Bytes } from '../bytes.js';

export type Expression =
  | { kind: 'constant'; value: number | boolean }
  | { kind: 'text'; segments: Segment[] }
  | { kind: 'variable'; name: string }
  | { kind: 'marker'; marker: Marker }
  | { kind: 'call'; name: string; operands: Expression[] }
  | { kind: 'list'; operands: Expression[] }
  | { kind: 'operation'; operator: string; operands: Expression[] };

/** `{{…}}` or `§…§`. One without an expression looks like a helper call but cannot be read. */
export interface Marker {
  source: Bytes;
  expression?: Expression;
}

export type Segment = Bytes | Marker;

export function expressionsIn(segments: Segment[]): Expression[] {
  return segments.flatMap((segment) => (typeof segment === 'string' ? [] : (segment.expression ?? [])));
}

/** The expression and all that it holds, markers included. */
export function* walk(expression: Expression): Generator<Expression> {
  yield expression;
  if (expression.kind === 'text') for (const inner of expressionsIn(expression.segments)) yield* walk(inner);
  if (expression.kind === 'marker')
    for (const inner of expressionsIn([expression.marker])) yield* walk(inner);
  if ('operands' in expression) for (const operand of expression.operands) yield* walk(operand);
}

/** The variables that an expression reads. */
export function namesIn(expression: Expression): string[] {
  return [...walk(expression)].flatMap((node) => (node.kind === 'variable' ? node.name : []));
}
