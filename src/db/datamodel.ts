import { getDatamodel } from './generated/pothos.js';

/** What schema.prisma says of each model. Every call would parse it again. */
export const DATAMODEL: ReturnType<typeof getDatamodel> = getDatamodel();
