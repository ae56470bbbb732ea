import { sql, type Sql } from '../../db/sql.js';
import { indexBy } from '../../primitives/collections.js';
import { invalidInput } from '../../primitives/errors.js';
import { LIMITS } from '../../primitives/limits.js';
import { excerpt, requireText } from '../../primitives/text.js';
import { equalsAny } from './conditions.js';

export interface LabelChange {
  mode: 'ADD' | 'REMOVE' | 'REPLACE';
  labels: string[];
}

function cleanLabels({ mode, labels }: LabelChange): string[] {
  if (labels.length > LIMITS.labelsPerChange) {
    throw invalidInput(`labels is over the limit of ${LIMITS.labelsPerChange} in one change.`, 'labels');
  }
  if (labels.length === 0 && mode !== 'REPLACE') throw invalidInput('Give at least one label.', 'labels');
  const cleaned = labels.map((label) => requireText(label, 'labels'));
  const withComma = cleaned.find((label) => label.includes(','));
  // A comma-separated filter could never find it again.
  if (withComma)
    throw invalidInput(`The label ${excerpt(withComma)} has a comma: send each label apart.`, 'labels');
  return [...indexBy(cleaned.toReversed(), (label) => label.toLowerCase()).values()].toReversed();
}

/** The labels that a row has after the change. A label keeps the letter case in which it was first given. */
export function changedLabels(column: Sql, change: LabelChange): Sql {
  const labels = cleanLabels(change);
  if (change.mode === 'REPLACE') return sql`${labels}::text[]`;
  if (change.mode === 'REMOVE') {
    return sql`ARRAY(SELECT label FROM unnest(${column}) label WHERE NOT ${equalsAny(sql`label`, labels)})`;
  }
  return sql`${column} || ARRAY(
    SELECT label FROM unnest(${labels}::text[]) label
    WHERE lower(label) NOT IN (SELECT lower(present) FROM unnest(${column}) present))`;
}
