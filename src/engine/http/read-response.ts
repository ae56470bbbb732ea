import { HTTPParser } from 'http-parser-js';
import { fromBuffer } from '../bytes.js';
import type { Body } from '../matching/decode-body.js';
import type { SocketReader } from '../socket-reader.js';
import type { Pair } from '../template/model.js';
import { headerValues, type HttpResponse } from './message.js';

// The default, ASCII, would drop the top bit of each byte in a header.
HTTPParser.encoding = 'latin1';

const SKIP_BODY_AND_STOP = 2;
// Chunk sizes and headers come on top of the body, and a server could send those without end.
const FRAMING_ALLOWANCE_BYTES = 8 * 1024 * 1024;

type Head = Omit<HttpResponse, 'body' | 'wasCompressed'>;

/** Feeds the parser, and notices the faults in framing that it would take for the end of a body. */
class ResponseCollector {
  head?: Head;
  isComplete = false;
  bodyLength = 0;
  readonly chunks: Buffer[] = [];
  private readonly parser = new HTTPParser(HTTPParser.RESPONSE);

  constructor(isHeadRequest: boolean) {
    const start = performance.now();
    const parseHeader = this.parser.parseHeader.bind(this.parser);
    // The parser takes quadratic time over a line of nothing but spaces.
    this.parser.parseHeader = (line, headers) => {
      if (line.trim() !== '') parseHeader(line, headers);
    };
    this.parser[HTTPParser.kOnHeadersComplete] = ({
      versionMajor,
      versionMinor,
      statusCode,
      statusMessage,
      headers,
    }) => {
      if (this.head) return SKIP_BODY_AND_STOP;
      if (statusCode < 200 && statusCode !== 101) return undefined;
      this.head = {
        statusLine: `HTTP/${versionMajor}.${versionMinor} ${statusCode} ${statusMessage}`,
        status: statusCode,
        headers: headers.flatMap((name, index): Pair[] =>
          index % 2 === 0 ? [[name, headers[index + 1] ?? '']] : [],
        ),
        duration: (performance.now() - start) / 1000,
      };
      if (isHeadRequest || [101, 204, 304].includes(statusCode)) return SKIP_BODY_AND_STOP;
      if (headerValues(this.head.headers, 'content-length').some((length) => !/^\d+$/.test(length))) {
        throw new Error('bad Content-Length');
      }
      return undefined;
    };
    this.parser[HTTPParser.kOnBody] = (chunk, offset, length) => {
      if (length < 0) throw new Error('bad chunk size');
      this.chunks.push(chunk.subarray(offset, offset + length));
      this.bodyLength += length;
    };
    this.parser[HTTPParser.kOnMessageComplete] = () => {
      if (Number.isNaN(Reflect.get(this.parser, 'body_bytes'))) throw new Error('bad chunk size');
      if (this.head) this.isComplete = true;
    };
  }

  /** False if the data is not HTTP. */
  add(data: Buffer): boolean {
    try {
      return typeof this.parser.execute(data) === 'number';
    } catch {
      return false;
    }
  }

  end(): void {
    this.parser.finish();
  }
}

/** Undefined if no response began. The body is as it came, still compressed. */
export async function readResponse(
  reader: SocketReader,
  { isHeadRequest, limit, until }: { isHeadRequest: boolean; limit: number; until: number },
): Promise<(Head & { body: Body }) | undefined> {
  const collector = new ResponseCollector(isHeadRequest);
  let allowance = limit + FRAMING_ALLOWANCE_BYTES;
  while (
    !collector.isComplete &&
    collector.bodyLength <= limit &&
    allowance > 0 &&
    performance.now() < until
  ) {
    const data = await reader.read(allowance, until);
    allowance -= data.length;
    if (data.length === 0 && reader.ending === 'closed') collector.end();
    if (data.length === 0 || !collector.add(data)) break;
  }
  const { head, chunks, bodyLength, isComplete } = collector;
  const body: Body = { bytes: fromBuffer(Buffer.concat(chunks, Math.min(bodyLength, limit))) };
  if (bodyLength > limit) body.flaw = 'over-limit';
  else if (!isComplete) body.flaw = 'cut-short';
  return head && { ...head, body };
}
