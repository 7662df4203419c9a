import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { peer } from './paths.mjs';
import { createProtocolServer } from './protocol-server.mjs';

/** Serves `listener` on loopback until the running test ends. `seen` has each request's headers. */
export async function loopback(listener) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers);
    listener(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, seen, server };
}

const fromFetch = (handle) => getRequestListener(handle, { overrideGlobalObjects: false });

/** The protocol server behind `modern` HTTP, `legacy` HTTP or `sse`, with its `mcpServers` entry. */
export async function remoteServer(kind) {
  const sessions = new Map();
  const listeners = {
    modern() {
      const handler = createMcpHandler(() => createProtocolServer('modern', () => handler.notify), {
        legacy: 'reject',
      });
      return fromFetch((request) => handler.fetch(request));
    },
    legacy: () =>
      fromFetch(async (request) => {
        const id = request.headers.get('mcp-session-id');
        if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
        const transport = new WebStandardStreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (created) => void sessions.set(created, transport),
        });
        await createProtocolServer('legacy').connect(transport);
        return transport.handleRequest(request);
      }),
    async sse() {
      const { SSEServerTransport } = await import(peer('@modelcontextprotocol/sdk/dist/esm/server/sse.js'));
      return (request, response) => {
        const id = new URL(request.url, 'http://localhost').searchParams.get('sessionId');
        if (id) return sessions.get(id).handlePostMessage(request, response);
        const transport = new SSEServerTransport('/messages', response);
        sessions.set(transport.sessionId, transport);
        return createProtocolServer('legacy').connect(transport);
      };
    },
  };
  const served = await loopback(await listeners[kind]());
  return { ...served, sessions, entry: { type: kind === 'sse' ? 'sse' : 'http', url: served.url } };
}
