// The embedded database's connections share one session, in which the names of their prepared statements would clash.
import type { Duplex } from 'node:stream';
import { Client, type QueryConfig } from 'pg';
import { statementPrefixOf } from './messages.js';
import type { WorkerSocket } from './worker-socket.js';

/** Starts each statement's name with its connection's number. */
export class SessionClient extends Client {
  override query(statement: unknown, ...rest: unknown[]): never {
    const { name } = statement as QueryConfig;
    const prefix = statementPrefixOf(
      (this.connection.stream as Duplex & Pick<WorkerSocket, 'number'>).number,
    );
    const renamed = name ? { ...(statement as QueryConfig), name: prefix + name } : statement;
    // No one signature fits all of its overloads.
    return super.query(...([renamed, ...rest] as unknown as Parameters<Client['query']>)) as never;
  }
}
