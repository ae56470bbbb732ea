// Templates match the text that Go's DNS library prints, which is close to dig's.
import type { Answer, DecodedPacket } from 'dns-packet';
import { type Bytes, fromBuffer } from '../bytes.js';

const STATUSES = ['NOERROR', 'FORMERR', 'SERVFAIL', 'NXDOMAIN', 'NOTIMP', 'REFUSED'];
const FLAGS = ['qr', 'aa', 'tc', 'rd', 'ra', 'ad', 'cd'] as const;

function absolute(name: string): string {
  return name.endsWith('.') ? name : `${name}.`;
}

function quoted(text: string | Buffer): Bytes {
  const escaped = fromBuffer(Buffer.from(text))
    .replaceAll(/["\\]/g, '\\$&')
    .replaceAll(/[^ -~]/g, (byte) => `\\${String(byte.charCodeAt(0)).padStart(3, '0')}`);
  return `"${escaped}"`;
}

export function dataText(record: Answer): Bytes {
  switch (record.type) {
    case 'A':
    case 'AAAA':
      return record.data;
    case 'CNAME':
    case 'DNAME':
    case 'NS':
    case 'PTR':
      return absolute(record.data);
    case 'MX':
      return `${record.data.preference} ${absolute(record.data.exchange)}`;
    case 'TXT':
      return [record.data].flat().map(quoted).join(' ');
    case 'SOA': {
      const { mname, rname, serial, refresh, retry, expire, minimum } = record.data;
      return [absolute(mname), absolute(rname), serial, refresh, retry, expire, minimum].join(' ');
    }
    case 'SRV':
      return [record.data.priority, record.data.weight, record.data.port, absolute(record.data.target)].join(
        ' ',
      );
    case 'CAA':
      return `${record.data.flags ?? 0} ${record.data.tag} ${quoted(record.data.value)}`;
    case 'DS': {
      const { keyTag, algorithm, digestType, digest } = record.data;
      return [keyTag, algorithm, digestType, digest.toString('hex').toUpperCase()].join(' ');
    }
    default:
      return '';
  }
}

export function recordLines(records: Answer[] = []): Bytes[] {
  return records.flatMap((record) =>
    record.type === 'OPT'
      ? []
      : [absolute(record.name), record.ttl ?? 0, 'IN', record.type, dataText(record)].join('\t'),
  );
}

export function questionLines({ questions = [] }: DecodedPacket): Bytes[] {
  return questions.map(({ name, type }) => `;${absolute(name)}\tIN\t ${type}`);
}

export function rcodeOf({ flags = 0 }: DecodedPacket): number {
  return flags & 0xf;
}

export function statusOf(packet: DecodedPacket): string {
  return STATUSES[rcodeOf(packet)] ?? `RCODE${rcodeOf(packet)}`;
}

export function packetText(packet: DecodedPacket): Bytes {
  const sections = Object.entries({
    QUESTION: questionLines(packet),
    ANSWER: recordLines(packet.answers),
    AUTHORITY: recordLines(packet.authorities),
    ADDITIONAL: recordLines(packet.additionals),
  });
  const flags = FLAGS.filter((flag) => packet[`flag_${flag}`]).join(' ');
  const counts = sections.map(([name, lines]) => `${name === 'QUESTION' ? 'QUERY' : name}: ${lines.length}`);
  return [
    `;; opcode: QUERY, status: ${statusOf(packet)}, id: ${packet.id}\n;; flags: ${flags}; ${counts.join(', ')}\n`,
    ...sections
      .filter(([, lines]) => lines.length > 0)
      .map(([name, lines]) => `;; ${name} SECTION:\n${lines.join('\n')}\n`),
  ].join('\n');
}
