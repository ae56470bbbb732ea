import { codeOf, messageOf } from '../../primitives/errors.js';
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

export function dialFailure(place: string, error: unknown): Doubt {
  if (error instanceof Doubt) return error;
  const what =
    codeOf(error) === 'ECONNREFUSED'
      ? 'refused the connection'
      : `could not be reached (${codeOf(error) ?? messageOf(error)})`;
  return new Doubt(
    `Nothing was checked: ${place} ${what}. Retest when it is up, or mark the finding fixed yourself if it was closed on purpose.`,
  );
}
