// The lightest clients of each HTTP transport, so that the load generator leaves the gateway its share of the machine.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

export const agent = new Agent({ keepAlive: true });
const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
let lastId = 0;

async function send(url, headers, message) {
  const all = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers };
  const sent = request(url, { agent, method: message ? 'POST' : 'GET', headers: all });
  const [response] = await once(sent.end(message && JSON.stringify({ jsonrpc: '2.0', ...message })), 'response');
  if (response.statusCode >= 300) throw new Error(`HTTP ${response.statusCode}: ${await text(response)}`);
  return response.on('error', () => {});
}

/** Streamable HTTP with a session and an open stream, as most clients are. Each client is a function that calls a tool. */
export async function sessionClient(url, key) {
  const headers = { authorization: `Bearer ${key}` };
  const ask = async (method, params) =>
    JSON.parse(await text(await send(url, headers, { id: ++lastId, method, params })));
  const opened = await send(url, headers, { id: 0, method: 'initialize', params: hello });
  headers['mcp-session-id'] = opened.resume().headers['mcp-session-id'];
  (await send(url, headers, { method: 'notifications/initialized' })).resume();
  (await send(url, headers)).resume();
  await ask('tools/list');
  return (params) => ask('tools/call', params);
}

export function statelessClient(url, key) {
  const version = '2026-07-28';
  const headers = { authorization: `Bearer ${key}`, 'mcp-protocol-version': version, 'mcp-method': 'tools/call' };
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return async (params) => {
    const message = { id: ++lastId, method: 'tools/call', params: { ...params, _meta } };
    return JSON.parse(await text(await send(url, { ...headers, 'mcp-name': params.name }, message)));
  };
}

/** The older SSE transport, the only one that mcp-hub serves. */
export async function sseClient(url) {
  const waiting = new Map();
  const endpoint = await new Promise((found, fail) =>
    send(url).then((stream) => {
      const lines = createInterface(stream).on('error', () => {});
      lines.on('line', (line) => {
        if (line.startsWith('data: /')) return found(new URL(line.slice(6), url));
        const message = line.startsWith('data: {') && JSON.parse(line.slice(6));
        waiting.get(message.id)?.(message);
        waiting.delete(message.id);
      });
    }, fail),
  );
  const ask = async (method, params) => {
    const answer = new Promise((resolve) => waiting.set(++lastId, resolve));
    (await send(endpoint, {}, { id: lastId, method, params })).resume();
    return answer;
  };
  await ask('initialize', hello);
  return (params) => ask('tools/call', params);
}
