const NOTIFICATION = 'A'.charCodeAt(0);
const ERROR = 'E'.charCodeAt(0);
const COMMAND_COMPLETE = 'C'.charCodeAt(0);

export interface SortedReply {
  /** What belongs to the connection that asked. */
  own: Uint8Array[];
  notifications: Uint8Array[];
  hasStartedListening: boolean;
  /** The message of an error that the database does not survive. */
  panic?: string;
}

/** All connections share one session, so notifications come back mixed into the reply to whoever committed. */
export function sortReply(bytes: Uint8Array): SortedReply {
  const reply = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const sorted: SortedReply = { own: [], notifications: [], hasStartedListening: false };
  let ownFrom = 0;
  for (let start = 0, end = 0; start < reply.length; start = end) {
    end = start + 1 + reply.readInt32BE(start + 1);
    if (reply[start] === NOTIFICATION) {
      sorted.own.push(reply.subarray(ownFrom, start));
      sorted.notifications.push(reply.subarray(start, end));
      ownFrom = end;
    } else if (reply[start] === COMMAND_COMPLETE) {
      sorted.hasStartedListening ||= reply.toString('latin1', start + 5, end - 1) === 'LISTEN';
    } else if (reply[start] === ERROR) {
      const fields = reply.toString('utf8', start + 5, end).split('\0');
      if (fields.includes('VPANIC')) sorted.panic = fields.find((field) => field.startsWith('M'))?.slice(1);
    }
  }
  sorted.own.push(reply.subarray(ownFrom));
  return sorted;
}
