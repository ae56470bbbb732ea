import { builder } from '../builder.js';
import { describedEnum } from '../enums.js';

export const RoleEnum = describedEnum(
  'Role',
  "A user's standing in one team. Each may do all that the one before may.",
  {
    VIEWER: 'Reads everything but leaks, raw requests and responses, and the audit log.',
    MEMBER: 'Also reads raw evidence and leaks, imports and triages.',
    ADMIN: 'Also deletes in bulk, imports leaks, reads the audit log and manages members.',
  },
);

export const UserType = builder.prismaObject('User', {
  description: 'A person or a program that holds keys. One user can be in several teams.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Opaque.' }),
    email: t.exposeString('email', { description: 'In lower case. Glacis sends no mail.' }),
    name: t.exposeString('name', { nullable: true, description: 'Null if none was given.' }),
    isOperator: t.exposeBoolean('isOperator', {
      description: 'Runs the instance: creates teams and sets their scope.',
    }),
  }),
});
