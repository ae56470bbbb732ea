import type { GraphQLSchema } from 'graphql';
import './shared/scalars.js';
import './access/api-key.js';
import './access/member.js';
import './access/scope.js';
import './access/team.js';
import './assets/mutations.js';
import './findings/mutations.js';
import './imports/mutations.js';
import './runs/mutations.js';
import './vulnerabilities/index.js';
import './links.js';
import { builder } from './builder.js';
import { guardSchema } from './guard.js';

export const schema: GraphQLSchema = guardSchema(builder.toSchema());
