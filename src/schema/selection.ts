// Looking ahead at what a query asks of a row, so that no more is read. `@skip` and `@include` are not weighed.
import {
  getNamedType,
  isObjectType,
  Kind,
  type FieldNode,
  type GraphQLResolveInfo,
  type SelectionSetNode,
} from 'graphql';

type Fragments = GraphQLResolveInfo['fragments'];

// A field's nodes are the same array for every row of a list.
const askedUnder = new WeakMap<object, FieldNode[]>();
const projections = new WeakMap<object, Projection>();

function fieldsUnder(parents: readonly FieldNode[], fragments: Fragments): FieldNode[] {
  const spread = new Set<string>();
  const fieldsIn = (set: SelectionSetNode | undefined): FieldNode[] =>
    (set?.selections ?? []).flatMap((node) => {
      if (node.kind === Kind.FIELD) return node;
      if (node.kind === Kind.INLINE_FRAGMENT) return fieldsIn(node.selectionSet);
      const { value: name } = node.name;
      if (spread.has(name)) return [];
      spread.add(name);
      return fieldsIn(fragments[name]?.selectionSet);
    });
  return parents.flatMap(({ selectionSet }) => fieldsIn(selectionSet));
}

/** Whether the query may ask one of these fields of what is being resolved. */
export function asksFor(fields: object, { fieldNodes, fragments }: GraphQLResolveInfo): boolean {
  const asked = askedUnder.get(fieldNodes) ?? fieldsUnder(fieldNodes, fragments);
  askedUnder.set(fieldNodes, asked);
  return asked.some(({ name }) => name.value in fields);
}

/** For a field's `extensions`: its resolver reads the row's id and only these properties. */
export function reads(...properties: string[]): { reads: string[] } {
  return { reads: properties };
}

/** Properties of a row, separated by spaces. Undefined stands for all of them. */
export type Projection = string | undefined;

function project({ returnType, fieldNodes, fragments }: GraphQLResolveInfo, via?: string): Projection {
  let type = getNamedType(returnType);
  let asked = fieldsUnder(fieldNodes, fragments);
  if (via && isObjectType(type)) {
    type = getNamedType(type.getFields()[via]?.type ?? type);
    asked = fieldsUnder(
      asked.filter(({ name }) => name.value === via),
      fragments,
    );
  }
  if (!isObjectType(type)) return undefined;
  const properties = new Set(['id']);
  for (const { name } of asked.filter((field) => field.name.value !== '__typename')) {
    const { pothosExposedField: exposed, reads: declared } = type.getFields()[name.value]?.extensions ?? {};
    const read = typeof exposed === 'string' ? [exposed] : (declared as string[] | undefined);
    // A resolver that does not say what it reads gets the whole row.
    if (!read) return undefined;
    for (const property of read) properties.add(property);
  }
  return [...properties].toSorted().join(' ');
}

/** What the query reads of the rows that are being resolved, or that their field `via` gives. */
export function projectionOf(info: GraphQLResolveInfo, via?: string): Projection {
  if (!projections.has(info.fieldNodes)) projections.set(info.fieldNodes, project(info, via));
  return projections.get(info.fieldNodes);
}
