import type { EnumRef } from '@pothos/core';
import { builder, type SchemaTypes } from './builder.js';

export function describedEnum<Value extends string>(
  name: string,
  description: string,
  values: Record<Value, string>,
): EnumRef<SchemaTypes, Value> {
  const entries = Object.entries<string>(values).map(([value, meaning]) => [
    value,
    { value, description: meaning },
  ]);
  const ref = builder.enumType(name, {
    description,
    values: Object.fromEntries(entries) as Record<string, { value: string }>,
  });
  return ref as unknown as EnumRef<SchemaTypes, Value>;
}

export const RunStatusEnum = describedEnum(
  'RunStatus',
  'How far an import, and so its scan or enumeration, has got.',
  {
    RUNNING: 'Records are still arriving.',
    FINISHED: 'The input was read to its end.',
    FAILED: 'It broke off. What had been read by then is kept.',
    STOPPED: 'A person stopped it. What it had recorded is kept.',
  },
);
