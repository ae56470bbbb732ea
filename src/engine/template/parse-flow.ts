import { excerpt } from '../../primitives/text.js';
import { parseExpression } from '../dsl/parse.js';
import type { Expression } from '../dsl/syntax.js';
import { DslError } from '../dsl/values.js';
import { invalid, type TemplateError, unsupported } from '../problems.js';
import type { Block, Flow } from './model.js';

type BlockName = Pick<Block, 'protocol' | 'number' | 'id'>;

const KINDS = new Map<string, 'not' | 'and' | 'or'>([
  ['!', 'not'],
  ['&&', 'and'],
  ['||', 'or'],
]);

// A line break ends a statement only between one that is complete and the start of another.
const STATEMENT_END = /;|(?<=\))[ \t\r]*\n(?=\s*[a-z!])/;

function scripted(): TemplateError {
  return unsupported('a scripted flow (anything but calls joined by &&, || and !)');
}

function isNamedBy(block: BlockName, argument: Expression): boolean {
  if (argument.kind === 'constant') return block.number === argument.value;
  if (argument.kind !== 'text') throw scripted();
  return (
    argument.segments.length === 1 &&
    [block.id, String(block.number)].some((name) => name === argument.segments[0])
  );
}

function toFlow(expression: Expression, blocks: BlockName[]): Flow {
  if (expression.kind === 'operation') {
    const kind = KINDS.get(expression.operator);
    if (kind) return { kind, operands: expression.operands.map((operand) => toFlow(operand, blocks)) };
  }
  if (expression.kind !== 'call' || !/^(?:http|tcp|ssl|dns)$/.test(expression.name)) throw scripted();
  const { name, operands } = expression;
  const indexesWhere = (test: (block: BlockName) => boolean): number[] => {
    const indexes = blocks.flatMap((block, index) => (block.protocol === name && test(block) ? index : []));
    if (indexes.length === 0) throw invalid(`flow calls a ${excerpt(name)} block that does not exist`);
    return indexes;
  };
  if (operands.length === 0) return { kind: 'blocks', indexes: indexesWhere(() => true) };
  return {
    kind: 'blocks',
    indexes: operands.flatMap((operand) => indexesWhere((block) => isNamedBy(block, operand))),
  };
}

/** Flow is JavaScript in nuclei. Glacis reads its boolean part with the DSL's parser, and runs none of it. */
export function parseFlow(source: string, blocks: BlockName[]): Flow {
  const statements = source
    .replaceAll(/\/\/.*/g, '')
    .replaceAll(/\s+/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .split(STATEMENT_END)
    .filter((statement) => statement.trim() !== '');
  try {
    return {
      kind: 'sequence',
      operands: statements.map((statement) => toFlow(parseExpression(statement), blocks)),
    };
  } catch (error) {
    throw error instanceof DslError ? scripted() : error;
  }
}

/** The index of each block that the flow can run, once for each call. */
export function blocksCalledBy(flow: Flow): number[] {
  return flow.kind === 'blocks' ? flow.indexes : flow.operands.flatMap(blocksCalledBy);
}
