import { hash } from 'node:crypto';
import { isScalar } from 'yaml';
import { GlacisError } from '../../primitives/errors.js';
import { excerpt, isJsonObject, type JsonObject } from '../../primitives/text.js';
import { parseInTurn } from '../../primitives/threads.js';
import { memberNamed, SEVERITIES, type Severity } from '../../primitives/vocabulary.js';
import { asObject, asText } from '../fields.js';
import type { DefinitionRecord } from '../findings/finding-record.js';
import { readDefinition } from '../findings/nuclei-definition.js';
import { parseSafeYaml, type Yaml, YamlMistake } from './safe-yaml.js';

export interface TemplateContent extends Omit<
  DefinitionRecord,
  'category' | 'path' | 'url' | 'encodedSource'
> {
  protocol: string;
  severity?: Severity;
  vendor?: string;
  product?: string;
  digest: string;
  source: Buffer;
}

export type Reading =
  | { kind: 'TEMPLATE'; content: TemplateContent }
  | { kind: 'INVALID' | 'NOT_A_TEMPLATE'; line: number; reason: string };

/** By the top-level key that holds its requests. */
const PROTOCOLS = new Map([
  ...'http dns tcp ssl file headless websocket whois code javascript'
    .split(' ')
    .map((key) => [key, key] as const),
  ['requests', 'http'],
  ['network', 'tcp'],
  ['workflows', 'workflow'],
]);

/** As written: `id: 0107` is not the number 107. */
function textAt({ document }: Yaml, ...path: string[]): string | undefined {
  const node = document.getIn(path, true);
  return isScalar(node) && node.value !== null ? asText(node.source ?? node.value) : undefined;
}

function readContent(yaml: Yaml, template: JsonObject, source: Buffer): TemplateContent {
  const refuse = (reason: string, ...path: string[]): never => {
    throw new YamlMistake(yaml.lineOf(...path), reason);
  };
  const slug = textAt(yaml, 'id') ?? refuse('the template has no id', 'id');
  if (!/^[a-z\d][\w.-]{0,199}$/i.test(slug))
    refuse(`the id ${excerpt(slug)} must be up to 200 letters, digits, dots, - and _`, 'id');
  const name = textAt(yaml, 'info', 'name') ?? refuse('the template has no info.name', 'info', 'name');
  const severity = textAt(yaml, 'info', 'severity');
  if (severity && !memberNamed(SEVERITIES, severity)) {
    refuse(
      `the severity ${excerpt(severity)} is not one of ${SEVERITIES.join(', ').toLowerCase()}`,
      'info',
      'severity',
    );
  }
  const key =
    Object.keys(template).find((each) => PROTOCOLS.has(each)) ??
    refuse('the template has no requests: add http, tcp, ssl or dns');
  const requests = template[key];
  if (!Array.isArray(requests) || requests.length === 0 || !requests.every(isJsonObject))
    refuse(`${key} must be a list of requests`, key);

  const { metadata } = asObject(template.info);
  return {
    ...readDefinition(slug, { info: template.info }),
    name,
    protocol: PROTOCOLS.get(key) ?? key,
    severity: memberNamed(SEVERITIES, severity ?? ''),
    vendor: asText(asObject(metadata).vendor),
    product: asText(asObject(metadata).product),
    digest: hash('sha256', source),
    source,
  };
}

/** @public A worker thread calls it by name. */
export function readTemplate(bytes: Uint8Array): Reading {
  const source = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = source.toString();
  if (source.includes(0)) return { kind: 'INVALID', line: 1, reason: 'the file is not UTF-8 text' };
  try {
    const yaml = parseSafeYaml(text);
    const { value } = yaml;
    if (isJsonObject(value) && ('id' in value || 'info' in value))
      return { kind: 'TEMPLATE', content: readContent(yaml, value, source) };
    return { kind: 'NOT_A_TEMPLATE', line: 1, reason: 'it has neither id nor info' };
  } catch (error) {
    if (error instanceof GlacisError) return { kind: 'INVALID', line: 1, reason: error.message };
    if (!(error instanceof YamlMistake)) throw error;
    return { kind: 'INVALID', line: error.line, reason: error.message };
  }
}

/** `owner` is whose turn it takes. */
export async function readTemplateInTurn(source: Buffer, owner: string): Promise<Reading> {
  const reading = await parseInTurn('importers/templates/read-template', readTemplate, source, owner);
  // A Buffer loses its class between threads.
  return reading.kind === 'TEMPLATE' ? { ...reading, content: { ...reading.content, source } } : reading;
}
