import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { maxMessageBytes } from '../../upstream/protocol/limits.ts';
import { errorCodes, type Message } from '../../upstream/protocol/rpc.ts';
import type { Channel } from '../session/channel.ts';
import { writeMessage } from '../session/write-message.ts';

const streamHeaders = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' };

export function sendJson(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  headers?: Record<string, string>,
): void {
  const length = Buffer.byteLength(body);
  response.writeHead(status, { ...headers, 'content-type': 'application/json', 'content-length': length }).end(body);
}

/** One HTTP response. It is plain JSON, which costs far less, unless something has to go ahead of the answer. */
export class ResponseChannel implements Channel {
  readonly headers: IncomingHttpHeaders;
  onAbort: (() => void) | undefined;
  readonly #response: ServerResponse;
  #answersLeft: number;
  #wasSilent = false;

  /** `open` holds the channels that `keepAlive` should be called on. */
  constructor(response: ServerResponse, open: Set<ResponseChannel>, answers = 1) {
    this.#response = response;
    this.#answersLeft = answers;
    this.headers = response.req.headers;
    open.add(this);
    response.once('close', () => {
      open.delete(this);
      if (!response.writableEnded) this.onAbort?.();
    });
  }

  send(message: Message): boolean {
    return this.write(`event: message\ndata: ${String(writeMessage(message))}\n\n`);
  }

  end(answer?: Message, status?: number): void {
    const response = this.#response;
    const isLast = --this.#answersLeft <= 0;
    if (answer && isLast && !response.headersSent)
      return sendJson(response, status ?? statusOf(answer), writeMessage(answer));
    if (answer) this.send(answer);
    else this.write('');
    if (isLast) response.end();
  }

  /** Proxies and clients give up on a response that stays silent. */
  keepAlive(): void {
    if (this.#wasSilent) this.write(':\n\n');
    this.#wasSilent = true;
  }

  write(text: string): boolean {
    const response = this.#response;
    // A client that does not read must not fill the gateway's memory.
    if (response.writableLength > maxMessageBytes) response.destroy();
    if (response.writableEnded || response.destroyed) return false;
    if (!response.headersSent) response.writeHead(200, streamHeaders);
    response.write(text);
    return true;
  }
}

function statusOf({ error }: Message): number {
  return error?.code === errorCodes.missingCapability || error?.code === errorCodes.headerMismatch ? 400 : 200;
}
