import { Kind, type GraphQLResolveInfo, type SelectionSetNode } from 'graphql';

/** Whether the query may ask one of these fields of what is being resolved. `@skip` and `@include` are not weighed. */
export function asksFor(fields: object, { fieldNodes, fragments }: GraphQLResolveInfo): boolean {
  const spread = new Set<string>();
  const isIn = (set: SelectionSetNode | undefined): boolean =>
    (set?.selections ?? []).some((node) => {
      if (node.kind === Kind.FIELD) return node.name.value in fields;
      if (node.kind === Kind.INLINE_FRAGMENT) return isIn(node.selectionSet);
      const { value: name } = node.name;
      if (spread.has(name)) return false;
      spread.add(name);
      return isIn(fragments[name]?.selectionSet);
    });
  return fieldNodes.some(({ selectionSet }) => isIn(selectionSet));
}
