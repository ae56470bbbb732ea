// An expression that reads a name without a value is false. That is an answer if the name is a header that
// has gone, and none if it is a variable that the scanner was given with -var.
import { constants } from 'node:http2';
import type { RetestedFinding } from './check-types.js';
import type { Values } from './dsl/values.js';
import { parseRawRequest } from './http/raw-request.js';
import { fieldNameOf } from './http/response-fields.js';
import { isExtracted, isResponseField } from './template/known-names.js';
import type { Block, Template } from './template/model.js';

const STANDARD_HEADERS = new Set(
  Object.entries(constants).flatMap(([key, value]) =>
    key.startsWith('HTTP2_HEADER_') ? fieldNameOf(String(value)) : [],
  ),
);

export class LackingNames {
  /** The fields of this check's responses, and the headers of the finding's. */
  private readonly seenFields: Set<string>;
  /** For each block, the names that had no value at any of its responses. */
  private readonly valueless = new Map<Block, string[]>();

  constructor(
    private readonly template: Template,
    finding: RetestedFinding | undefined,
  ) {
    const { headers } = parseRawRequest(finding?.evidenceResponseStart ?? '');
    this.seenFields = new Set(headers.map(([header]) => fieldNameOf(header)));
  }

  note(block: Block, fields: Values, valuelessNames: string[]): void {
    for (const name of fields.keys()) this.seenFields.add(name);
    const before = this.valueless.get(block) ?? valuelessNames;
    this.valueless.set(
      block,
      before.filter((name) => valuelessNames.includes(name)),
    );
  }

  /** A name that no response could have given a value. */
  get first(): string | undefined {
    const isHttpField = (name: string): boolean =>
      [name, name.replace(/_\d+$/, '')].some(
        (field) => this.seenFields.has(field) || STANDARD_HEADERS.has(field) || field.startsWith('x_'),
      );
    return [...this.valueless].flatMap(([block, names]) =>
      names.filter(
        (name) =>
          !isExtracted(this.template, name) && !isResponseField(this.template, block, name, isHttpField),
      ),
    )[0];
  }
}
