import { TRACKER_ALIASES } from '../primitives/vocabulary.js';

export type WireNaming = 'neutral' | 'vendor';

/** The REST interface's neutral words, and the literal keys that some clients expect in their place. */
const VENDOR_NAMES = new Map([
  ...TRACKER_ALIASES,
  ['search_engine_a', 'fofa'],
  ['search_engine_b', 'shodan'],
  ['bounty_platform', 'h1'],
  ['is_repohost', 'is_github'],
  ['is_svcresearch', 'is_pdresearch'],
  ['is_svcteam', 'is_pdteam'],
  ['is_svctemplate', 'is_pdtemplate'],
  ['is_svc', 'is_pd'],
]);

const NEUTRAL_NAMES = new Map([...VENDOR_NAMES].map(([neutral, vendor]) => [vendor, neutral]));

/** Spells a key, given in either naming, in the one asked for. */
export function wireName(key: string, naming: WireNaming): string {
  return (naming === 'vendor' ? VENDOR_NAMES : NEUTRAL_NAMES).get(key) ?? key;
}
