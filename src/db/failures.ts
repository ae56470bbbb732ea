import { codeOf, messageOf } from '../primitives/errors.js';

// Socket errors, PostgreSQL's connection and shutdown classes, and Prisma's codes for the same.
const CONNECTION_CODES =
  /^(?:ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|08...|57P0.|53300|P100[128]|P1017)$/;

/** Whether the database is out of reach, as opposed to having refused a statement. */
export function isConnectionFailure(error: unknown): boolean {
  // `pg` gives these no code.
  return (
    CONNECTION_CODES.test(codeOf(error) ?? '') ||
    /^Connection terminated|timeout exceeded when trying to connect/.test(messageOf(error))
  );
}
