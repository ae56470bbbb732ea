import {
  Composer,
  type CST,
  type Document,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from 'yaml';
import { messageOf } from '../../primitives/errors.js';
import { formatCount, LIMITS } from '../../primitives/limits.js';
import { excerpt } from '../../primitives/text.js';

export class YamlMistake extends Error {
  constructor(
    readonly line: number,
    reason: string,
  ) {
    super(reason);
  }
}

export interface Yaml {
  document: Document;
  value: unknown;
  /** Of the value at this path, or else of the nearest one above it. */
  lineOf(...path: string[]): number;
}

/** Takes the parser step by step, so that deep nesting is refused where it starts, not once it has all been read. */
function* tokensOf(source: string, lines: LineCounter): Iterable<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(source)) {
    if (++count > LIMITS.templateTokens)
      throw new YamlMistake(
        1,
        `the file is over the limit of ${formatCount(LIMITS.templateTokens)} YAML tokens`,
      );
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.templateNesting) {
      throw new YamlMistake(
        lines.lineStarts.length,
        `the YAML is nested over the limit of ${LIMITS.templateNesting} deep`,
      );
    }
  }
  yield* parser.end();
}

/** The library's own check for repeated keys takes quadratic time. */
function refuseUnsafeNodes(document: Document, lineAt: (node: Node) => number): void {
  visit(document, {
    Node(_key, node) {
      if (node.tag && !/^tag:yaml\.org,2002:(?:str|int|float|bool|null|map|seq|binary)$/.test(node.tag)) {
        throw new YamlMistake(lineAt(node), `the YAML tag ${excerpt(node.tag)} is not allowed`);
      }
      if (!isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value))
          throw new YamlMistake(lineAt(key), `the key ${excerpt(String(key.value))} is repeated`);
        seen.add(key.value);
      }
    },
  });
}

/** Throws a YamlMistake at anything malformed or unsafe. */
export function parseSafeYaml(source: string): Yaml {
  const lines = new LineCounter();
  const lineAt = (node: Node): number => lines.linePos(node.range?.[0] ?? 0).line || 1;
  const composer = new Composer({ uniqueKeys: false, merge: true, logLevel: 'error' });
  const [document, ...others] = composer.compose(tokensOf(source, lines), true, source.length);
  if (!document) throw new YamlMistake(1, 'the file is empty');
  const [error] = document.errors;
  if (error)
    throw new YamlMistake(lines.linePos(error.pos[0]).line, `not valid YAML: ${error.message.slice(0, 200)}`);
  const second = others.find(({ contents }) => isMap(contents))?.contents;
  if (second)
    throw new YamlMistake(
      lineAt(second),
      'a second YAML document starts here: give each template a file of its own',
    );
  refuseUnsafeNodes(document, lineAt);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: 100 });
  } catch (aliasError) {
    throw new YamlMistake(1, `unsafe YAML: ${messageOf(aliasError).slice(0, 200)}`);
  }
  const lineOf = (...path: string[]): number => {
    const node = document.getIn(path, true) as Node | undefined;
    return node ? lineAt(node) : path.length > 0 ? lineOf(...path.slice(0, -1)) : 1;
  };
  return { document, value, lineOf };
}
