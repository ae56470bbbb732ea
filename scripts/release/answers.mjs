// Asks a release about all that it stores. The queries are derived from its schema, so a new field needs no work here.
import { buildSchema, getNamedType, isObjectType, isRequiredArgument } from 'graphql';
import { teamClient } from './instance.mjs';

/** @typedef {import('graphql').GraphQLField<unknown, unknown>} Field */
/** @typedef {import('graphql').GraphQLObjectType} ObjectType */
/** @typedef {{ name: string, teamId: string, path: string, query?: string, answer: unknown }} Answer */

/** These fields answer differently from one day to the next, or describe the program and not its data. */
const UNSTABLE =
  /^(isNew|newCount|newAssetCount|ageInDays|is_new|new_assets|age_in_days|_service|vulnerabilitySearchFields)$/;
/** These only page or wait. */
const UNASKED = /^(edges|pageInfo|completed)$/;

const CASE_LISTS = ['findings', 'assets', 'leaks'];
const REST_PATHS = ['/v1/scans/results', '/v1/scans', '/v1/asset/enumerate/contents', '/v1/leaks/domain'];

/** @type {(type: ObjectType) => Field[]} */
const fieldsOf = (type) =>
  Object.values(type.getFields()).filter(
    ({ name, args }) => !UNSTABLE.test(name) && !UNASKED.test(name) && !args.some(isRequiredArgument),
  );

/**
 * @param {Field} field
 * @param {Set<unknown>} linked The types that have a list of their own, of which a link gives only the id.
 * @param {boolean} [isLink]
 * @returns {string}
 */
function select(field, linked, isLink = false) {
  const type = getNamedType(field.type);
  if (!isObjectType(type)) return field.name;
  if (isLink && linked.has(type)) return `${field.name} { id }`;
  const isConnection = 'nodes' in type.getFields();
  const selection = fieldsOf(type).map((each) => select(each, linked, isLink || !isConnection));
  const page = isConnection && isLink ? '(first: 50)' : '';
  return `${field.name}${page} { ${selection.join(' ')} }`;
}

/**
 * @param {string} url
 * @param {string} sdl
 * @param {{ id: string, name: string }} estate
 * @param {{ id: string, name: string }[]} cases
 * @returns {Promise<Answer[]>}
 */
export async function recordAnswers(url, sdl, estate, cases) {
  const schema = buildSchema(sdl, { assumeValid: true });
  const roots = fieldsOf(/** @type {ObjectType} */ (schema.getQueryType()));
  // The audit log is asked first, since reading leaks adds to it.
  roots.sort((a, b) => Number(b.name === 'auditEntries') - Number(a.name === 'auditEntries'));
  const linked = new Set(
    roots.flatMap(({ type }) => {
      const named = /** @type {ObjectType} */ (getNamedType(type));
      return getNamedType(named.getFields().nodes?.type ?? named);
    }),
  );

  /** @type {Answer[]} */
  const answers = [];
  for (const team of [estate, ...cases]) {
    const client = teamClient(url, team);
    for (const root of roots.filter(({ name }) => team === estate || CASE_LISTS.includes(name))) {
      const query = `{ ${select(root, linked)} }`;
      const answer = await client.graphql(query);
      if (team !== estate && answer.totalCount === 0) continue;
      answers.push({ name: `${team.name} ${root.name}`, teamId: team.id, path: '/graphql', query, answer });
    }
  }
  for (const path of REST_PATHS) {
    const text = await (await teamClient(url, estate).request('GET', path)).text();
    const answer = JSON.parse(text, (key, value) => (UNSTABLE.test(key) ? undefined : value));
    answers.push({ name: `${estate.name} ${path}`, teamId: estate.id, path, answer });
  }
  return answers;
}
