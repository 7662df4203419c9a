import { expect, test } from 'vitest';
import { ParkedCalls } from '../../src/gateway/session/parked-calls.ts';
import { Cancellation } from '../../src/upstream/protocol/cancellation.ts';
import { answerInputs } from '../../src/upstream/relay/answer-inputs.ts';
import { stdioGateway } from '../support/gateway.ts';
import { protocolServer } from '../support/protocol-server.mjs';
import { scratch } from '../support/test-scratch.ts';

test('a result that is too large or too deep fails alone', async () => {
  const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, params } = JSON.parse(line);
    const tools = ['huge', 'deep', 'fine'].map((name) => ({ name, inputSchema: {} }));
    const more = { huge: () => '"' + 'x'.repeat(65 * 2 ** 20) + '"', deep: () => '['.repeat(1e5) + ']'.repeat(1e5) }[params?.name];
    const rest = JSON.stringify({ capabilities: { tools: {} }, tools, content: [{ type: 'text', text: 'ran' }] }).slice(1);
    if (id) console.log('{"jsonrpc":"2.0","id":' + id + ',"result":{"more":' + (more?.() ?? 0) + ',' + rest + '}');
  });`;
  const { say } = await stdioGateway(scratch(), { a: { command: 'node', args: ['-e', source] } });
  expect(await Promise.all(['huge', 'deep', 'fine'].map((tool) => say(`a__${tool}`)))).toEqual([
    expect.stringContaining('over 64 MiB'),
    expect.stringContaining('nests too deeply'),
    'ran',
  ]);
});

test('a client may subscribe to 1,000 resources', async () => {
  const { client } = await stdioGateway(scratch(), { up: protocolServer('legacy') });
  const subscribe = (id) => client.subscribeResource({ uri: `test://template/${id}/data` });
  await Promise.all(Array.from({ length: 1000 }, (_, id) => subscribe(id)));
  await expect(subscribe('more')).rejects.toThrow('at most 1000');
});

test("a caller's oldest parked call is cancelled to make room, and no other caller's", () => {
  const parked = new ParkedCalls();
  const calls = ['bob', ...Array(257).fill('ann')].map((owner) => ({ owner, cancellation: new Cancellation() }));
  for (const call of calls) parked.park(call);
  expect(calls.filter(({ cancellation }) => cancellation.cancelled)).toEqual([calls[1]]);
});

test('a server that asks without end is given up on', async () => {
  const asking = { result: { resultType: 'input_required', inputRequests: { roots: { method: 'roots/list' } } } };
  const exchange = { ask: async () => ({ result: { roots: [] } }) };
  await expect(answerInputs(asking, exchange, async () => asking)).rejects.toThrow('100 times');
});
