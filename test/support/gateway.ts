import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';
import { launch } from './scratch.mjs';

/** Runs `mcptare serve` on these `mcpServers` until the running test ends. `log()` is its standard error so far. */
export function spawnGateway(scratch, servers, args = [], options = {}) {
  const file = scratch.write('servers.json', { mcpServers: servers });
  const child = scratch.start(process.execPath, launch(['serve', '--servers', file, ...args]), options);
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  child.stdin.on('error', () => {});
  const exited = once(child, 'exit');
  const stop = () => (child.kill(), exited);
  onTestFinished(async () => void (await stop()));
  return { child, exited, stop, log: () => log };
}

/** The same over HTTP with no credentials, and its `url`. */
export function httpGateway(scratch, servers, args = []) {
  return listening(spawnGateway(scratch, servers, ['--port', '0', '--no-auth', ...args]));
}

export async function listening(gateway) {
  const url = await new Promise((resolve, reject) => {
    gateway.child.stderr.on('data', () => {
      const [found] = /http:\S+\/mcp(?=\s)/.exec(gateway.log()) ?? [];
      if (found) resolve(found);
    });
    void gateway.exited.then(() => reject(new Error(gateway.log())));
  });
  return { ...gateway, url };
}

/** The SDK's own stdio transport would start the gateway twice to find its era. */
function transportOver(child) {
  const transport = {
    async start() {
      createInterface({ input: child.stdout }).on('line', (line) => transport.onmessage(JSON.parse(line)));
      child.on('exit', () => transport.onclose?.());
    },
    send: async (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => void child.stdin.end(),
  };
  return transport;
}

/**
 * The SDK's client on a gateway from `spawnGateway` or `httpGateway`. `answers` has a handler for each method that it
 * should accept, and decides its capabilities. `heard` collects notifications.
 */
export async function connect(gateway, { era = 'legacy', answers = {}, name = 'test', headers } = {}) {
  const capabilities = {
    ...(answers['elicitation/create'] && { elicitation: { form: {} } }),
    ...(answers['sampling/createMessage'] && { sampling: {} }),
    ...(answers['roots/list'] && { roots: { listChanged: true } }),
  };
  const versionNegotiation = { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' };
  const client = new Client({ name, version: '2.1.358' }, { capabilities, versionNegotiation });
  for (const [method, handler] of Object.entries(answers)) client.setRequestHandler(method, handler);
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  const overHttp = gateway.url && new StreamableHTTPClientTransport(new URL(gateway.url), { requestInit: { headers } });
  await client.connect(overHttp || transportOver(gateway.child));
  onTestFinished(() => client.close());
  const call = (tool, args = {}, options?) => client.callTool({ name: tool, arguments: args }, options);
  return {
    ...gateway,
    client,
    heard,
    call,
    /** A call's text, be it an error's. */
    say: (...args) => call(...args).then(textOf, (error) => `rejected: ${error.message}`),
    names: async () => (await client.listTools(undefined, { cacheMode: 'bypass' })).tools.map((tool) => tool.name),
  };
}

/**
 * A client on a stdio gateway. It returns once the servers in `awaited` have been listed, which on a busy machine can
 * take longer than the gateway waits.
 */
export async function stdioGateway(scratch, servers, args = [], { awaited = Object.keys(servers), ...options } = {}) {
  return arrived(await connect(spawnGateway(scratch, servers, args), options), awaited);
}

export async function arrived(connected, servers) {
  for (const server of servers) await connected.say(`${server.replace(/[^\w-]/g, '_')}__no-such-tool`);
  return connected;
}

export const textOf = (result) => result.content.map((block) => block.text ?? '').join('\n');

/** The lines that faulty servers have written to their log. */
export const eventsIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);

/** The entry of a server that lists these tools, or what this expression gives, and answers a call with "ran NAME". */
export function toolServer(tools, instructions?) {
  const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { capabilities: { tools: {} }, protocolVersion: params?.protocolVersion, serverInfo: { name: 'tools', version: '1' }, instructions: ${JSON.stringify(instructions)} },
      'tools/list': { tools: ${typeof tools === 'string' ? tools : JSON.stringify(tools)} },
      'tools/call': { content: [{ type: 'text', text: 'ran ' + params?.name }] },
    }[method];
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
  });`;
  return { command: 'node', args: ['-e', source] };
}
