/** What a client written against one OpenAPI document would miss, or be refused for, under another. */
export function breakingOpenApiChanges(before, after) {
  const changes = [];
  const resolve = (document, schema) =>
    schema?.$ref ? document.components.schemas[schema.$ref.split('/').at(-1)] : schema;
  const variants = (document, schema) =>
    (resolve(document, schema).anyOf ?? [schema]).map((each) => resolve(document, each));

  function compare(where, oldSchema, newSchema, isInput) {
    if (!newSchema) return changes.push(`${where} is gone`);
    for (const old of variants(before, oldSchema)) {
      const current = variants(after, newSchema).find(({ type }) => String(type) === String(old.type));
      if (!current) return changes.push(`${where} is no longer of the type ${old.type}`);
      const [needed, promised] = (isInput ? [current, old] : [old, current]).map(
        ({ required = [] }) => required,
      );
      for (const name of needed.filter((each) => !promised.includes(each)))
        changes.push(`${where}.${name} is ${isInput ? 'now' : 'no longer'} required`);
      const isNarrower =
        (current.maximum ?? Infinity) < (old.maximum ?? Infinity) ||
        (current.enum && !old.enum?.every((value) => current.enum.includes(value)));
      if (isInput && isNarrower) changes.push(`${where} takes less`);
      for (const [name, property] of Object.entries(old.properties ?? {}))
        compare(`${where}.${name}`, property, current.properties?.[name], isInput);
      if (old.items) compare(`${where}[]`, old.items, current.items, isInput);
    }
  }

  const parametersOf = ({ parameters }) => {
    const named = parameters.filter((parameter) => parameter.in !== 'path');
    return {
      properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
      required: named.filter(({ required }) => required).map(({ name }) => name),
    };
  };
  const jsonOf = (part) => part?.content['application/json']?.schema;

  for (const [path, methods] of Object.entries(before.paths)) {
    for (const [method, old] of Object.entries(methods)) {
      const [where, current] = [`${method} ${path}`, after.paths[path]?.[method]];
      if (!current) {
        changes.push(`${where} is gone`);
        continue;
      }
      compare(`${where} query`, parametersOf(old), parametersOf(current), true);
      if (jsonOf(old.requestBody))
        compare(`${where} body`, jsonOf(old.requestBody), jsonOf(current.requestBody), true);
      if (jsonOf(old.responses[200]))
        compare(`${where} answer`, jsonOf(old.responses[200]), jsonOf(current.responses[200]), false);
    }
  }
  return changes;
}
