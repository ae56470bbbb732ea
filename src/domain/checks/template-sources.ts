import type { Prisma } from '../../db/generated/prisma/client.js';
import type { TeamDb } from '../../db/team-store.js';
import { distinct } from '../../primitives/text.js';

export interface TemplateSource {
  slug: string;
  /** Undefined if it is nowhere to be found. */
  source?: Buffer;
  path?: string | null;
  url?: string | null;
  /** The library's own word on it. */
  metadata?: unknown;
  /** It must never run unattended. */
  isFromUploadKey: boolean;
}

/** The team's own come first. */
async function findInLibrary(
  { prisma }: TeamDb,
  where: Prisma.TemplateWhereInput,
): Promise<(TemplateSource & { key: string })[]> {
  const templates = await prisma.template.findMany({
    where,
    select: {
      key: true,
      slug: true,
      source: true,
      directory: true,
      filename: true,
      metadata: true,
      isFromUploadKey: true,
    },
    orderBy: { teamId: { sort: 'asc', nulls: 'last' } },
  });
  return templates.map(({ source, directory, filename, ...template }) => ({
    ...template,
    source: Buffer.from(source),
    path: filename && [directory, filename].filter(Boolean).join('/'),
  }));
}

/** By definition id: the template that the scanner sent along, else the team's, else the public one. */
export async function sourcesOfDefinitions(
  store: TeamDb,
  definitionIds: readonly string[],
): Promise<Map<string, TemplateSource>> {
  const definitions = await store.prisma.definition.findMany({
    where: { id: { in: distinct(definitionIds) } },
    select: { id: true, slug: true, path: true, url: true, encodedSource: true, isFromUploadKey: true },
  });
  const keys = definitions
    .filter(({ encodedSource }) => !encodedSource)
    .map(({ slug }) => slug.toLowerCase());
  const library = keys.length > 0 ? await findInLibrary(store, { key: { in: distinct(keys) } }) : [];
  return new Map(
    definitions.map(({ id, encodedSource, ...definition }): [string, TemplateSource] => {
      if (encodedSource) return [id, { ...definition, source: Buffer.from(encodedSource, 'base64') }];
      const stored = library.find(({ key }) => key === definition.slug.toLowerCase());
      return [
        id,
        {
          ...definition,
          source: stored?.source,
          metadata: stored?.metadata,
          isFromUploadKey: stored?.isFromUploadKey ?? false,
        },
      ];
    }),
  );
}

/** By a template's id, path or URL. A URL is only a name here, and is never fetched. */
export async function lookUpTemplate(store: TeamDb, reference: string): Promise<TemplateSource | undefined> {
  const path = reference
    .trim()
    .replace(/[?#].*/s, '')
    .replaceAll('\\', '/')
    .replace(/\/$/, '');
  const name = path.slice(path.lastIndexOf('/') + 1);
  const key = name.replace(/\.ya?ml$/i, '').toLowerCase();
  const found = await findInLibrary(store, { OR: [{ key }, { filename: name }, { id: name }] });
  // Some files are named otherwise than their template, and some names recur in several folders.
  const atPath = found.find(
    (template) => template.path?.includes('/') && `/${path}`.endsWith(`/${template.path}`),
  );
  const chosen =
    atPath ?? found.find((template) => template.key === key) ?? (found.length === 1 ? found[0] : undefined);
  return chosen && chosen.key !== key
    ? (await findInLibrary(store, { key: chosen.key }))[0]
    : found.find((template) => template.key === chosen?.key);
}
