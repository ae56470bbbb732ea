import { codeOf, messageOf } from '../../primitives/errors.js';
import type { Absence } from '../check-types.js';
import { Doubt } from '../problems.js';

/** The policy forbids the connection. Nothing was dialled. */
export class Refusal extends Doubt {}

/** The connection was made, and the TLS handshake failed. */
export class TlsFailure extends Doubt {
  constructor(
    place: string,
    readonly code: string,
  ) {
    super(`The TLS handshake with ${place} failed (${code}). Check that the port speaks TLS, then retest.`);
  }
}

/** No connection was made, and the next attempt would fare no better. */
export class Unreachable extends Doubt {
  constructor(
    message: string,
    /** Set only where the target itself, or its name server, said that nothing is there. */
    readonly absence?: Absence,
    readonly addresses: string[] = [],
  ) {
    super(message);
  }
}

export function isRefusedConnection(error: unknown): boolean {
  return codeOf(error) === 'ECONNREFUSED';
}

export function dialFailureText(place: string, error: unknown): string {
  if (error instanceof Doubt) return error.message;
  const what = isRefusedConnection(error)
    ? 'refused the connection'
    : `could not be reached (${codeOf(error) ?? messageOf(error)})`;
  return `Nothing was checked: ${place} ${what}. Retest when it is up, or mark the finding fixed yourself if it was closed on purpose.`;
}
