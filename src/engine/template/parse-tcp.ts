import { parsePort } from '../../primitives/hosts.js';
import { excerpt, splitList } from '../../primitives/text.js';
import { CHECK_LIMITS } from '../limits.js';
import { invalid, unsupported } from '../problems.js';
import { checkDestination, checkText } from './check-syntax.js';
import { Fields } from './fields.js';
import type { BlockBase, TcpBlock, TcpInput } from './model.js';

export const TCP_KEYS = ['host', 'port', 'inputs', 'read-size', 'read-all', 'threads'];

const DEFAULT_READ_SIZE = 1024;

function parseInput(value: unknown): TcpInput {
  const fields = new Fields(value, 'a tcp input').allowOnly(['data', 'type', 'read', 'name']);
  return {
    data: checkText(fields.text('data') ?? ''),
    isHex: fields.choice('type', ['text', 'hex']) === 'hex',
    read: Math.min(fields.integer('read') ?? 0, CHECK_LIMITS.responseBytes),
    name: fields.text('name'),
  };
}

function requirePort(text: string): number {
  const port = parsePort(text);
  if (!port) throw unsupported(`the port ${excerpt(text)}`);
  return port;
}

export function parseTcpBlock(fields: Fields, base: BlockBase): TcpBlock {
  const hosts = fields.texts('host');
  if (hosts.length === 0) throw invalid('a tcp block needs a host');
  const firstWithTls = hosts.findIndex((host) => host.startsWith('tls://'));
  const readSize = fields.integer('read-size') || DEFAULT_READ_SIZE;
  return {
    ...base,
    protocol: 'tcp',
    addresses: hosts.map((host, index) => ({
      text: checkDestination(host.replace(/^tls:\/\//, '')),
      // Nuclei never switches TLS off again within a block.
      usesTls: firstWithTls !== -1 && index >= firstWithTls,
    })),
    ports: fields.texts('port').flatMap(splitList).map(requirePort),
    inputs: fields.list('inputs').map(parseInput),
    readSize: Math.min(readSize, CHECK_LIMITS.responseBytes),
    readsAll: fields.flag('read-all') || readSize < 0,
  };
}
