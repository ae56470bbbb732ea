// A search looks at a finding's host and definition, which are far fewer than the findings. Where few of those have
// the text, they are found first, and the findings then by their indexes.
import { anyOf, type Sql, sql, TEAM, type TeamSql } from '../../db/sql.js';
import { contains, containsLowerCase, isAscii, setsNoCondition } from '../lists/conditions.js';

/** With more, it is quicker to read every finding. */
const MOST_MATCHES = 2000;

interface SearchMatches {
  hosts: string[];
  definitionIds: string[];
}

/** A symbol, so that nothing which stores, shows or digests a filter takes it for a part of that. */
const MATCHES = Symbol('what the search was found in');

export interface WithMatches {
  /** Among the whole team's rows. No answer may depend on it but through the findings. */
  [MATCHES]?: SearchMatches;
}

type Searched = WithMatches & { search?: string | null };

function textOf({ search }: Searched): string | undefined {
  return search && !setsNoCondition('search', search) ? search : undefined;
}

function hostsInUnicode(text: string): Sql {
  return sql`SELECT named.host FROM asset named
    WHERE named.team_id = ${TEAM} AND ${containsLowerCase(sql`named.unicode_name`, text.normalize())}`;
}

function definitionsWith(text: string): Sql {
  return sql`SELECT d.id FROM definition d
    WHERE d.team_id = ${TEAM} AND ${anyOf([contains(sql`d.name`, text), contains(sql`d.slug`, text)])}`;
}

/** Over `finding f`. */
function hasText(text: string): Sql {
  return anyOf([
    containsLowerCase(sql`f.host`, text),
    ...(isAscii(text) ? [] : [sql`f.host IN (${hostsInUnicode(text)})`]),
    sql`f.definition_id IN (${definitionsWith(text)})`,
  ]);
}

/** The same findings as `hasText`. */
function isAmongMatches({ hosts, definitionIds }: SearchMatches): Sql {
  return anyOf([
    ...(hosts.length > 0 ? [sql`f.host = ANY(${hosts}::text[])`] : []),
    ...(definitionIds.length > 0 ? [sql`f.definition_id = ANY(${definitionIds}::uuid[])`] : []),
  ]);
}

/** Over `finding f`. None for a blank text. */
export function searchCondition(filter: Searched): Sql[] {
  const [text, matches] = [textOf(filter), filter[MATCHES]];
  return text ? [matches ? isAmongMatches(matches) : hasText(text)] : [];
}

/** Adds what the filter's text is found in, unless that is too much. */
export async function withSearchMatches<Filter extends Searched>(
  db: TeamSql,
  filter: Filter,
): Promise<Filter> {
  const text = textOf(filter);
  if (!text) return filter;
  const hosts = isAscii(text)
    ? sql`SELECT host FROM endpoint_tally WHERE team_id = ${TEAM} AND ${containsLowerCase(sql`host`, text)}`
    : hostsInUnicode(text);
  const [found] = await db.query<SearchMatches>(sql`
    SELECT ARRAY(${hosts} LIMIT ${MOST_MATCHES + 1}) AS hosts,
      ARRAY(${definitionsWith(text)} LIMIT ${MOST_MATCHES + 1})::text[] AS "definitionIds"`);
  return found && found.hosts.length + found.definitionIds.length <= MOST_MATCHES
    ? { ...filter, [MATCHES]: found }
    : filter;
}
