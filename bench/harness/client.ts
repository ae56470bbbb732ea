import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

type Body = Iterable<string> | AsyncIterable<Uint8Array>;

const agent = new Agent({ keepAlive: true, timeout: 4000 });

/** Small pieces would each be a chunk and a system call of their own. */
function* inBlocks(pieces: Iterable<string>): Iterable<string> {
  let block = '';
  for (const piece of pieces) {
    block += piece;
    if (block.length < 65_536) continue;
    yield block;
    block = '';
  }
  yield block;
}

/** Any answer but a 200 is thrown, so that a refusal is never timed as work. */
export class Client {
  constructor(
    readonly url: string,
    readonly headers: Record<string, string> = {},
  ) {}

  with(headers: Record<string, string>): Client {
    return new Client(this.url, { ...this.headers, ...headers });
  }

  as(teamId: string): Client {
    return this.with({ 'X-Team-Id': teamId });
  }

  async open(path: string, body?: Body | string): Promise<IncomingMessage> {
    const type = typeof body === 'string' ? 'application/json' : 'application/octet-stream';
    const sending = request(this.url + path, {
      agent,
      method: body ? 'POST' : 'GET',
      headers: { ...this.headers, 'Content-Type': type },
    });
    const [[response]] = (await Promise.all([
      once(sending, 'response'),
      typeof body === 'object'
        ? pipeline(Symbol.iterator in body ? inBlocks(body) : body, sending)
        : sending.end(body),
    ])) as [[IncomingMessage], unknown];
    if (response.statusCode === 200) return response;
    throw new Error(`${path} gave ${response.statusCode}: ${(await buffer(response)).toString()}`);
  }

  async bytes(path: string, body?: Body | string): Promise<Buffer> {
    const chunks = (await (await this.open(path, body)).toArray()) as Buffer[];
    return Buffer.concat(chunks);
  }

  async json<Answer>(path: string, body?: Body | string): Promise<Answer> {
    return JSON.parse((await this.bytes(path, body)).toString()) as Answer;
  }

  /** Gives the value of the one root field. */
  async graphql<Value>(query: string, variables: object = {}): Promise<Value> {
    const { data, errors } = await this.json<{ data: Record<string, Value>; errors?: unknown }>(
      '/graphql',
      JSON.stringify({ query, variables }),
    );
    if (errors) throw new Error(`${JSON.stringify(errors)} in ${query}`);
    return Object.values(data)[0] as Value;
  }
}
