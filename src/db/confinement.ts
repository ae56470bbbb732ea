// What a member who is confined to some owners sees of each table. One that is not named here shows them nothing.
import type { JsonObject } from '../primitives/text.js';
import type { Prisma, PrismaClient } from './generated/prisma/client.js';
import { ifConfined, OWNERS, raw, sql, type Sql, TEAM } from './sql.js';
import { INSTANCE_MODELS } from './team-prisma.js';

/** The same rows, said in SQL and as Prisma's `where`. */
interface Rule {
  condition(row: Sql): Sql;
  where(ownerIds: readonly string[]): JsonObject;
}

const BY_OWNER: Rule = {
  condition: (row) => sql`${row}.owner_id = ANY(${OWNERS}::text[])`,
  where: (ownerIds) => ({ ownerId: { in: ownerIds } }),
};

function partOf(parent: 'finding' | 'asset'): Rule {
  return {
    condition: (row) => sql`EXISTS (
      SELECT 1 FROM ${raw(parent)} owned
      WHERE owned.team_id = ${TEAM} AND owned.id = ${row}.${raw(parent)}_id AND ${BY_OWNER.condition(sql`owned`)})`,
    where: (ownerIds) => ({ [parent]: BY_OWNER.where(ownerIds) }),
  };
}

const OF_FINDING = partOf('finding');

const OF_OWNED_FINDINGS: Rule = {
  condition: (row) => sql`EXISTS (
    SELECT 1 FROM owner_definition_tally owned
    WHERE owned.team_id = ${TEAM} AND owned.definition_id = ${row}.id AND owned.count > 0 AND ${BY_OWNER.condition(sql`owned`)})`,
  where: (ownerIds) => ({ findings: { some: BY_OWNER.where(ownerIds) } }),
};

const RULES: Partial<Record<string, Rule>> = {
  asset: BY_OWNER,
  asset_change: partOf('asset'),
  asset_owner: {
    condition: (row) => sql`${row}.id = ANY(${OWNERS}::text[])`,
    where: (ownerIds) => ({ id: { in: ownerIds } }),
  },
  day_tally: BY_OWNER,
  definition: OF_OWNED_FINDINGS,
  episode_part: BY_OWNER,
  episode_tally: BY_OWNER,
  evidence: OF_FINDING,
  finding: BY_OWNER,
  finding_change: OF_FINDING,
  finding_comment: OF_FINDING,
  finding_request: OF_FINDING,
  owner_definition_tally: BY_OWNER,
  owner_rule: BY_OWNER,
  owner_tally: BY_OWNER,
  // Any other may have been aimed at somebody else's target.
  retest: {
    condition: (row) => sql`${row}.is_decisive AND ${OF_FINDING.condition(row)}`,
    where: (ownerIds) => ({ isDecisive: true, ...OF_FINDING.where(ownerIds) }),
  },
  // Each is read only by its own user.
  saved_view: { condition: () => sql`TRUE`, where: () => ({}) },
  // The public library, and those of the team's own that their findings come from. Prisma has no relation for the latter.
  template: {
    condition: (row) => sql`(${row}.team_id IS NULL OR ${row}.key IN (
      SELECT lower(used.slug) FROM definition used WHERE used.team_id = ${TEAM} AND used.tool IS NULL AND ${OF_OWNED_FINDINGS.condition(sql`used`)}))`,
    where: () => ({ teamId: null }),
  },
};

export function isOpenToConfined(table: string): boolean {
  return table === 'vulnerability' || table in RULES;
}

/** True of every row, unless the store is confined. */
export function withinConfinement(table: string, alias: string): Sql {
  return ifConfined(RULES[table]?.condition(raw(alias)) ?? sql`FALSE`, sql`TRUE`);
}

const NOTHING = { teamId: { in: [] } };

function tableOf(model: Prisma.ModelName): string {
  return model.replaceAll(/\B[A-Z]/g, '_$&').toLowerCase();
}

function narrowed(prisma: PrismaClient, whereOf: (table: string) => JsonObject | undefined): PrismaClient {
  const confined = prisma.$extends({
    query: {
      $allModels: {
        $allOperations({ model, operation, args, query }) {
          const isExempt = INSTANCE_MODELS.has(model) || operation.startsWith('create');
          const visible = isExempt ? undefined : whereOf(tableOf(model));
          if (!visible) return query(args);
          const { where } = args as { where?: JsonObject };
          return query({ ...args, where: { ...where, AND: [where?.AND ?? [], visible].flat() } });
        },
      },
    },
  });
  return confined as unknown as PrismaClient;
}

/** For what answers are made of. */
export function confineReader(prisma: PrismaClient, ownerIds: readonly string[]): PrismaClient {
  return narrowed(prisma, (table) => RULES[table]?.where(ownerIds) ?? NOTHING);
}

/** A change finds no finding or asset of another owner. Its rules still need the team's policy, webhooks and templates. */
export function confineWriter(prisma: PrismaClient, ownerIds: readonly string[]): PrismaClient {
  return narrowed(prisma, (table) => (RULES[table] === BY_OWNER ? BY_OWNER.where(ownerIds) : undefined));
}
