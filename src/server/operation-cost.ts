// What an operation could cost is worked out from its text and variables, before anything is run.
import {
  type ExecutionArgs,
  type FieldNode,
  getNamedType,
  getOperationAST,
  type GraphQLNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from 'graphql';
import { sizeOf } from '../primitives/budget.js';
import { indexBy } from '../primitives/collections.js';
import { GlacisError } from '../primitives/errors.js';
import { formatBytes, formatCount, LIMITS } from '../primitives/limits.js';

interface Cost {
  /** If every page were full. */
  rows: number;
  /** Arguments are checked and compiled for each field that is given them. */
  argumentValues: number;
  argumentBytes: number;
  aliases: number;
  /** Each can ask for the whole schema again, and that is answered in one go. */
  introspectionAliases: number;
}

const FREE: Cost = { rows: 0, argumentValues: 0, argumentBytes: 0, aliases: 0, introspectionAliases: 0 };

function sum(costs: Cost[]): Cost {
  const total = { ...FREE };
  for (const cost of costs) for (const key of Object.keys(FREE) as (keyof Cost)[]) total[key] += cost[key];
  return total;
}

function costOf({ schema, document, operationName, variableValues }: ExecutionArgs): Cost {
  const operation = getOperationAST(document, operationName);
  if (!operation) return FREE;
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...Object.fromEntries(defaults), ...variableValues } as Record<string, unknown>;
  const fragments = indexBy(
    document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION),
    ({ name }) => name.value,
  );

  function ofField(
    { alias, name, arguments: given = [], selectionSet }: FieldNode,
    parent?: GraphQLNamedType | null,
  ): Cost {
    const field =
      isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[name.value] : undefined;
    const args = Object.fromEntries(
      given.map((arg) => [arg.name.value, valueFromASTUntyped(arg.value, variables)]),
    );
    const values = Object.values(args);
    const within = selectionSet ? ofSelection(selectionSet, getNamedType(field?.type)) : FREE;
    const isPaged = field?.args.some((arg) => arg.name === 'first') && readsRows(selectionSet);
    const size = Number(args.first ?? args.last ?? LIMITS.defaultPageSize) || 0;
    // A page that is too large is refused by its list, with a clearer message.
    const rowCount = size < 0 || size > LIMITS.vulnerabilityPageSize ? 0 : size;
    const argumentBytes = sizeOf(values, 0);
    const aliases = Number(alias !== undefined);
    const introspectionAliases =
      name.value === '__schema' ? aliases + within.aliases : name.value === '__type' ? within.aliases : 0;
    return sum([
      { ...within, rows: isPaged ? rowCount * (1 + within.rows) : within.rows },
      {
        rows: 0,
        argumentValues: sizeOf(values, 1) - argumentBytes - 1,
        argumentBytes,
        aliases,
        introspectionAliases,
      },
    ]);
  }

  // Fragments that each spread the next twice would otherwise take exponential time.
  const known = new Map<SelectionSetNode, Cost>();

  function ofSelection(set: SelectionSetNode, parent?: GraphQLNamedType | null): Cost {
    const cost =
      known.get(set) ??
      sum(
        set.selections.map((selection) => {
          if (selection.kind === Kind.FIELD) return ofField(selection, parent);
          const fragment =
            selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value);
          if (!fragment) return FREE;
          const { typeCondition, selectionSet } = fragment;
          return ofSelection(selectionSet, typeCondition ? schema.getType(typeCondition.name.value) : parent);
        }),
      );
    known.set(set, cost);
    return cost;
  }

  return ofSelection(operation.selectionSet, schema.getRootType(operation.operation));
}

function readsRows(set?: SelectionSetNode): boolean {
  return Boolean(
    set?.selections.some((each) => each.kind !== Kind.FIELD || each.name.value !== 'totalCount'),
  );
}

export function refusalOfCost(args: ExecutionArgs): GlacisError | undefined {
  const { rows, argumentValues, argumentBytes, introspectionAliases } = costOf(args);
  if (introspectionAliases > LIMITS.introspectionAliases)
    return new GlacisError(
      'TOO_LARGE',
      `Introspection is limited to ${LIMITS.introspectionAliases} aliases.`,
    );
  if (rows > LIMITS.possibleRows) {
    return new GlacisError(
      'TOO_LARGE',
      `The operation's pages could hold ${formatCount(rows)} rows, which is over the cost limit of ${formatCount(LIMITS.possibleRows)}. Give its nested lists a smaller \`first\`.`,
    );
  }
  if (argumentValues <= LIMITS.argumentValues && argumentBytes <= LIMITS.argumentBytes) return undefined;
  return new GlacisError(
    'TOO_LARGE',
    `The operation's arguments are over the cost limit of ${formatCount(LIMITS.argumentValues)} values or ${formatBytes(LIMITS.argumentBytes)}. A variable counts at each use.`,
  );
}
