import { invalidInput } from '../../primitives/errors.js';
import { cellsOf, DELIMITERS, type TableHeader } from '../framing/table.js';
import { type Layout, layoutOf } from './field-names.js';
import { readLogin } from './login-and-site.js';
import { firstAddressIn } from './read-leak.js';

export interface Header extends TableHeader {
  layout: Layout;
  /** Without the nameless columns that a spreadsheet may leave at the end. */
  namedWidth: number;
}

/** A header names the login and at least one more field. */
export function headerOf(text: string): Header | undefined {
  return DELIMITERS.map((delimiter) => {
    const names = cellsOf(text, delimiter) ?? [];
    const namedWidth = names.findLastIndex(Boolean) + 1;
    const layout = layoutOf(names);
    return {
      delimiter,
      layout,
      width: names.length,
      namedWidth,
      oneLineColumns: Object.values(layout).flat(),
    };
  }).find(({ layout, oneLineColumns }) => layout.username.length > 0 && oneLineColumns.length > 1);
}

/** Whether a row of another width only gained or lost empty cells at its end, so that no password has moved. */
function isInPlace(cells: string[], { layout, width }: Header): boolean {
  if (layout.password.length === 0) return true;
  const passwordAt = Math.max(...layout.password);
  const later = (places: number[]): string[] =>
    places.filter((place) => place > passwordAt).map((place) => cells[place] ?? '');
  if (later(layout.deviceIp).some(firstAddressIn)) return true;
  if (later(layout.loggedAt).some((cell) => /^\d{1,4}[./-]\d\d?[./-]\d{1,4}(?:$|[T ])/.test(cell)))
    return true;
  if (cells.findLastIndex(Boolean) !== passwordAt) return false;
  return cells.length > width || layout.username.some((place) => readLogin(cells[place] ?? '').loginDomain);
}

/** An unquoted delimiter in a password would put the rest of it in the next column, where it would be kept. */
export function requireAligned(cells: string[], header: Header): void {
  const overflows = cells.slice(header.namedWidth).some(Boolean);
  if (!overflows && (cells.length === header.width || isInPlace(cells, header))) return;
  throw invalidInput(
    overflows || cells.length > header.width
      ? 'the row has more cells than the header: put quotes around a cell that holds the delimiter'
      : 'the row has fewer cells than the header, so its columns may have shifted',
  );
}
