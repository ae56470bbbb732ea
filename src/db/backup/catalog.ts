// What a backup covers is asked of the database, so that a new migration needs no change here.
import type { PoolClient } from 'pg';
import { MIGRATION_TABLE } from '../migrate.js';

export interface Relation {
  name: string;
  /** Quoted by the database: the only form of a name that goes into a statement. */
  sql: string;
}

interface Column extends Relation {
  type: string;
}

export interface Table extends Relation {
  columns: Column[];
}

export interface ForeignKey {
  drop: string;
  add: string;
}

// An extension's own tables come with the extension.
const IS_OURS = `c.relnamespace = current_schema()::regnamespace AND NOT EXISTS (
  SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`;

/** Without generated columns, which the database fills again. */
export async function listTables(client: PoolClient): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT c.relname AS name, c.oid::regclass::text AS sql,
            json_agg(json_build_object(
              'name', a.attname, 'sql', quote_ident(a.attname), 'type', format_type(a.atttypid, a.atttypmod)
            ) ORDER BY a.attnum) AS columns
     FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
     WHERE ${IS_OURS} AND c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relname <> $1
       AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
     GROUP BY c.oid, c.relname ORDER BY c.relname`,
    [MIGRATION_TABLE],
  );
  return rows;
}

export async function listSequences(client: PoolClient): Promise<Relation[]> {
  const { rows } = await client.query<Relation>(
    `SELECT c.relname AS name, c.oid::regclass::text AS sql FROM pg_class c
     WHERE ${IS_OURS} AND c.relkind = 'S' ORDER BY c.relname`,
  );
  return rows;
}

export async function listForeignKeys(client: PoolClient): Promise<ForeignKey[]> {
  const { rows } = await client.query<ForeignKey>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', c.oid::regclass, k.conname) AS drop,
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', c.oid::regclass, k.conname, pg_get_constraintdef(k.oid)) AS add
     FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
     WHERE ${IS_OURS} AND k.contype = 'f' AND k.conparentid = 0 ORDER BY k.oid`,
  );
  return rows;
}

/** The first start makes a user, and nothing is stored but by a user. Migrations alone make none. */
export async function hasUsers(client: PoolClient): Promise<boolean> {
  return (await client.query('SELECT FROM app_user LIMIT 1')).rowCount === 1;
}
