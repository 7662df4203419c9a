import { maxMessageBytes } from './protocol/limits.ts';

/** `fetch` whose body fails at a message that passes the size limit. In an event stream, a line is a message. */
export async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.body) return response;
  const isEventStream = response.headers.get('content-type')?.startsWith('text/event-stream');
  let size = 0;
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size = isEventStream && chunk.includes(10) ? 0 : size + chunk.length;
      if (size <= maxMessageBytes) output.enqueue(chunk);
      else output.error(new RangeError(`a message of over ${maxMessageBytes / 2 ** 20} MiB`));
    },
  });
  return new Response(response.body.pipeThrough(bound), response);
}
