import { invalid } from '../problems.js';
import { checkDestination } from './check-syntax.js';
import type { Fields } from './fields.js';
import type { BlockBase, DnsBlock } from './model.js';

export const DNS_KEYS = ['name', 'type', 'class', 'recursion', 'retries', 'threads'];

export const DNS_TYPES = ['A', 'AAAA', 'CAA', 'CNAME', 'DS', 'MX', 'NS', 'PTR', 'SOA', 'SRV', 'TXT'] as const;

export function parseDnsBlock(fields: Fields, base: BlockBase): DnsBlock {
  const name = fields.text('name');
  if (!name) throw invalid('a dns block needs a name');
  fields.choice('class', ['inet']);
  return {
    ...base,
    protocol: 'dns',
    name: checkDestination(name),
    type: fields.choice('type', DNS_TYPES),
    wantsRecursion: fields.flag('recursion', true),
  };
}
