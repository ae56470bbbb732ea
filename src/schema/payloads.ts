import type { FieldMap, ObjectFieldBuilder, ObjectRef } from '@pothos/core';
import type { BulkResult } from '../domain/filters/bulk-guard.js';
import { GlacisError } from '../primitives/errors.js';
import { builder, type SchemaTypes } from './builder.js';
import { describedEnum } from './enums.js';

const USER_ERROR_CODES = {
  INVALID_INPUT: 'A value is malformed, or a file is of another kind than expected.',
  NOT_FOUND: 'The team has no such thing.',
  OUT_OF_SCOPE: "The target or the proxy is not in the team's scope.",
  INVALID_TEMPLATE: 'The template cannot be read, or is not loaded.',
  CONFLICT: 'It would break a rule about what exists already.',
};

interface UserError {
  code: keyof typeof USER_ERROR_CODES;
  message: string;
  field?: string;
}

const UserErrorCodeEnum = describedEnum('UserErrorCode', 'The kind of mistake.', USER_ERROR_CODES);

const UserErrorType = builder.objectRef<UserError>('UserError').implement({
  description: 'Why a mutation was refused, where the caller can put it right.',
  fields: (t) => ({
    code: t.expose('code', { type: UserErrorCodeEnum, description: 'The kind of mistake.' }),
    message: t.exposeString('message', { description: 'What is wrong, for a person.' }),
    field: t.exposeString('field', {
      nullable: true,
      description: 'The argument at fault, where there is one.',
    }),
  }),
});

export type Payload<Result> = Partial<Result> & { userErrors: UserError[] };

/** A mutation's answer. Its own fields are null when `userErrors` says why. */
export function payloadType<Result>(
  name: string,
  description: string,
  fields: (t: ObjectFieldBuilder<SchemaTypes, Payload<Result>>) => FieldMap,
): ObjectRef<SchemaTypes, Payload<Result>> {
  const ref = builder.objectRef<Payload<Result>>(name);
  builder.objectType(ref, {
    description,
    fields: (t) => ({
      ...fields(t as never),
      userErrors: t.field({
        type: [UserErrorType],
        description: 'Empty on success. Otherwise the other fields are null.',
        resolve: (payload) => payload.userErrors,
      }),
    }),
  });
  return ref;
}

function isUserErrorCode(code: string): code is UserError['code'] {
  return code in USER_ERROR_CODES;
}

export async function attempt<Result extends object>(work: () => Promise<Result>): Promise<Payload<Result>> {
  try {
    return { ...(await work()), userErrors: [] };
  } catch (error) {
    if (!(error instanceof GlacisError) || !isUserErrorCode(error.code)) throw error;
    const nothing: Partial<Result> = {};
    return { ...nothing, userErrors: [{ code: error.code, message: error.message, field: error.param }] };
  }
}

export const BulkChangePayload = payloadType<BulkResult>(
  'BulkChangePayload',
  'What a change by filter did.',
  (t) => ({
    matchedCount: t.exposeInt('matchedCount', {
      nullable: true,
      description: 'Rows that the filter selected.',
    }),
    changedCount: t.exposeInt('changedCount', {
      nullable: true,
      description: 'Those that were not so already.',
    }),
  }),
);

export const DeletePayload = payloadType<{ deletedCount: number }>(
  'DeletePayload',
  'What a deletion did.',
  (t) => ({
    deletedCount: t.exposeInt('deletedCount', { nullable: true, description: 'How many were deleted.' }),
  }),
);
