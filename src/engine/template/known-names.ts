import { excerpt } from '../../primitives/text.js';
import { unsupported } from '../problems.js';
import type { Block, Template } from './model.js';
import { DNS_TYPES } from './parse-dns.js';
import { namesReadBy } from './parse-operators.js';

const EVERYWHERE = `BaseURL RootURL Input Hostname Host Port Path File Query Scheme FQDN RDN DN TLD SD
  host matched type template-id request body all`;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** What a response of each protocol offers. In http any name could be a header's. */
const FIELDS = {
  tcp: words(`${EVERYWHERE} ip data raw`),
  dns: words(`${EVERYWHERE} raw rcode question answer ns extra ${DNS_TYPES.join(' ').toLowerCase()}`),
  ssl: words(`${EVERYWHERE} ip port response sni probe_status tls_version cipher serial domains not_before not_after
    subject_dn subject_cn subject_org subject_an issuer_dn issuer_cn issuer_org
    expired self_signed mismatched untrusted wildcard_certificate`),
};

/** The names that the template itself gives values to. */
function declaredNames({ variables, constants, blocks }: Template): Set<string> {
  const pairs = [...variables, ...constants, ...blocks.flatMap((block) => block.combinations[0] ?? [])];
  const named = blocks.flatMap((block) => [
    ...block.operators.extractors,
    ...(block.protocol === 'tcp' ? block.inputs : []),
  ]);
  return new Set([...pairs.map(([name]) => name), ...named.flatMap(({ name }) => name ?? [])]);
}

/** How later blocks name a block's fields: `http_1_body`, `http_body` or `<id>_body`. */
export function prefixesOf({ protocol, number, id }: Block): string[] {
  return [`${protocol}_${number}_`, `${protocol}_`, ...(id ? [`${id}_`] : [])];
}

function offers(block: Block, name: string): boolean {
  return block.protocol === 'http' || FIELDS[block.protocol].has(name);
}

/** A field that Glacis lacks would read as absent, and so as fixed. */
export function checkNamesAreKnown(template: Template): void {
  const declared = declaredNames(template);
  const isKnown = (reader: Block, name: string): boolean => {
    if (declared.has(name) || declared.has(name.replace(/\d$/, '')) || name.startsWith('randstr'))
      return true;
    const sources = template.blocks.flatMap((block) =>
      prefixesOf(block)
        .filter((prefix) => name.startsWith(prefix))
        .map((prefix) => offers(block, name.slice(prefix.length))),
    );
    return sources.length > 0 ? sources.includes(true) : offers(reader, name);
  };
  for (const block of template.blocks) {
    const { matchers, extractors } = block.operators;
    const unknown = [...matchers, ...extractors].flatMap(namesReadBy).find((name) => !isKnown(block, name));
    if (unknown !== undefined) throw unsupported(`the ${block.protocol} field ${excerpt(unknown)}`);
  }
}
