import { randomInt } from 'node:crypto';
import dnsPacket, { type Answer, type DecodedPacket, type RecordType } from 'dns-packet';
import ipaddr from 'ipaddr.js';
import { isAddress, normalizeHost } from '../../primitives/hosts.js';
import { type Bytes, toText } from '../bytes.js';
import type { Values } from '../dsl/values.js';
import { Doubt } from '../problems.js';
import { asEvidence, type Observed, type Run, type Step } from '../run.js';
import type { DnsBlock } from '../template/model.js';
import { dataText, packetText, questionLines, rcodeOf, recordLines, statusOf } from './dns-text.js';
import { runEach } from './steps.js';

const LARGE_ANSWERS: Answer = {
  type: 'OPT',
  name: '.',
  udpPayloadSize: 4096,
  extendedRcode: 0,
  ednsVersion: 0,
  flags: 0,
  flag_do: false,
  options: [],
};

function questionName(subject: string, type: string): string {
  if (!isAddress(subject)) return subject;
  if (type !== 'PTR')
    throw new Doubt('This dns check asks about a name. Retest with a name as the target, not an address.');
  const bytes = ipaddr.parse(subject).toByteArray();
  if (bytes.length === 4) return `${bytes.toReversed().join('.')}.in-addr.arpa`;
  return `${Buffer.from(bytes).toString('hex').split('').toReversed().join('.')}.ip6.arpa`;
}

function decodeAnswer(message: Buffer, query: Buffer): DecodedPacket {
  try {
    const packet = dnsPacket.decode(message);
    if (packet.id === query.readUInt16BE() && packet.flag_qr && !packet.flag_tc) return packet;
  } catch {
    // Reported below, like any other message that is not the answer.
  }
  throw new Doubt('The DNS resolver gave an answer that cannot be used. Check the resolver, then retest.');
}

function recordValue(record: Answer): Bytes {
  if (record.type === 'TXT') return dataText(record).slice(1, -1).replaceAll('" "', '');
  return (record.type === 'MX' ? record.data.exchange : dataText(record)).replace(/\.$/, '');
}

function answerFields(packet: DecodedPacket): Values {
  const fields: Values = new Map();
  fields
    .set('raw', packetText(packet))
    .set('rcode', rcodeOf(packet))
    .set('question', questionLines(packet).join(''));
  // Nuclei joins these records with nothing between them, and patterns that end in `$` rely on it.
  const sections = { answer: packet.answers, ns: packet.authorities, extra: packet.additionals };
  for (const [name, records] of Object.entries(sections)) fields.set(name, recordLines(records).join(''));
  const answers = packet.answers ?? [];
  for (const type of new Set(answers.map((record) => record.type))) {
    const values = answers.filter((record) => record.type === type).map(recordValue);
    fields.set(type.toLowerCase(), values.length > 1 ? values : values.join(''));
  }
  return fields;
}

async function exchange(run: Run, step: Step, { name, type, wantsRecursion }: DnsBlock): Promise<Observed> {
  const text = await run.renderText(step, name);
  const subject = normalizeHost(toText(text));
  if (!subject) throw new Doubt('The template does not give a DNS name for this target. Check the target.');
  const query = dnsPacket.encode({
    type: 'query',
    id: randomInt(0x10000),
    flags: wantsRecursion ? dnsPacket.RECURSION_DESIRED : 0,
    questions: [{ name: questionName(subject, type), type: type as RecordType }],
    additionals: [LARGE_ANSWERS],
  });
  run.dialer.countRequest();
  const packet = decodeAnswer(await run.dialer.egress.askDns(subject, query, run.signal), query);
  const status = statusOf(packet);
  if (status !== 'NOERROR' && status !== 'NXDOMAIN') {
    run.doubts.push(
      new Doubt(
        `The DNS resolver answered ${status} for ${subject}. Retest when the name resolves normally.`,
      ),
    );
  }
  if (run.dialer.egress.usesProxy) {
    run.doubts.push(
      new Doubt(
        'DNS checks do not go through a proxy, and its network may see other records. Retest without the proxy.',
        'SAME_QUESTION',
      ),
    );
  }
  const request = packetText(dnsPacket.decode(query));
  const fields = answerFields(packet).set('request', request).set('host', subject).set('matched', subject);
  return run.observe(step, { fields, matchedAt: subject, request, response: asEvidence(packetText(packet)) });
}

export function runDnsBlock(run: Run, block: DnsBlock): Promise<boolean> {
  return runEach(run, block.combinations, (payloads) =>
    exchange(run, { block, target: run.target, payloads }, block),
  );
}
