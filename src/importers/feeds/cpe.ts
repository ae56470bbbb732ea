export interface Cpe {
  vendor: string;
  product: string;
  /** With its update, as in `2.0-beta9`. Absent where the name stands for any version. */
  version?: string;
  /** Its update is `-`: the version as first released. */
  isWithoutUpdate?: boolean;
}

/** CPE's "not applicable". It stands for a product that has no versions, and so for none that a scanner saw. */
export const NO_VERSION = '-';

const FORMATTED_PART = /:((?:\\.|[^:\\])*)/gs;

function percentDecoded(part: string): string {
  return part.replaceAll(/%([2-7][\da-f])/gi, (_escape, hex: string) =>
    String.fromCodePoint(parseInt(hex, 16)),
  );
}

/** Reads `cpe:2.3:a:vendor:product:…`, where a colon may be escaped, and the older `cpe:/a:vendor:product`. */
export function parseCpe(text: string): Cpe | undefined {
  const [prefix] = /^cpe:(?:2\.3(?=:)|\/)/i.exec(text) ?? [];
  if (!prefix) return undefined;
  const rest = text.slice(prefix.length).toLowerCase();
  const isUri = prefix.endsWith('/');
  const parts = isUri ? rest.split(':') : [...rest.matchAll(FORMATTED_PART)].map(([, part = '']) => part);
  const [, vendor, product, version, update] = parts.map((part) => {
    if (['', '*', '-'].includes(part)) return undefined;
    return isUri ? percentDecoded(part) : part.replaceAll(/\\(.)/gs, '$1');
  });
  if (!vendor || !product) return undefined;
  if (parts[3] === NO_VERSION) return { vendor, product, version: NO_VERSION };
  if (version && parts[4] === '-') return { vendor, product, version, isWithoutUpdate: true };
  return { vendor, product, version: version && update ? `${version}-${update}` : version };
}
