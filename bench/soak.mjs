// npm run soak [-- MINUTES] keeps a gateway under load while its servers crash, and exits with 1 if it gives a wrong
// answer, loses a call, grows, or leaves a process behind. It needs Linux's /proc.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { bin } from '../test/support/paths.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { faultyServer } from '../test/support/servers.mjs';
import { median } from './harness.mjs';
import { lineClient, residentMbOf } from './line-client.mjs';

const minutes = Number(process.argv[2] ?? 10);
const scratch = createScratch();
const modes = { steady: 'plain', a: 'plain', b: 'junk', c: 'stubborn', dead: 'dead', mute: 'mute' };
const log = scratch.path('events.log');
const mcpServers = Object.fromEntries(
  Object.entries(modes).map(([name, mode]) => [name, faultyServer(name, log, mode)]),
);
const args = ['serve', '--servers', scratch.write('servers.json', { mcpServers }), '--mode', 'search'];
const child = scratch.start(process.execPath, [bin, ...args], { stdio: ['pipe', 'pipe', 'ignore'] });
const client = await lineClient(child);

const deadline = Date.now() + minutes * 60_000;
const counts = { calls: 0, crashes: 0, cancelled: 0, failedInCrash: 0, wrong: 0, lost: 0 };
const samples = [];
const call = (name, message) =>
  client.request('tools/call', { name: 'call_write_tool', arguments: { name, arguments: { message } } });
const pick = (...items) => items[Math.floor(Math.random() * items.length)];

async function check(server, tool, ending) {
  let timer;
  const lost = new Promise((resolve) => (timer = setTimeout(resolve, 30_000)));
  const reply = await Promise.race([call(`${server}__${tool}`, ending), lost]);
  clearTimeout(timer);
  counts.calls++;
  if (!reply) counts.lost++;
  else if (reply.result?.isError && server !== 'steady') counts.failedInCrash++;
  else if (!reply.result?.content[0].text.endsWith(ending)) counts.wrong++;
}

async function every(pauseMs, step) {
  while (Date.now() < deadline) await Promise.all([step(), sleep(pauseMs)]);
}

await Promise.all([
  ...Array.from({ length: 8 }, () =>
    every(10, () => check(pick('steady', 'a', 'b', 'c'), 'echo', String(Math.random()))),
  ),
  every(500, () => check(pick('steady', 'a'), 'big', 'BIGEND')),
  every(100, () => check('b', 'junk', 'JUNKOK')),
  every(200, () =>
    client.request('tools/call', { name: 'search_tools', arguments: { query: pick('echo', 'big result') } }),
  ),
  every(1000, () => (counts.crashes++, call(`${pick('a', 'b', 'c')}__crash`))),
  every(100, async () => {
    const hanging = call(`${pick('steady', 'a')}__hang`);
    await sleep(50);
    counts.cancelled++;
    hanging.cancel();
  }),
  every(1000, () => samples.push({ mb: residentMbOf(child.pid), files: readdirSync(`/proc/${child.pid}/fd`).length })),
]);
child.stdin.end();
const [code] = await once(child, 'exit');
await sleep(1000);
const orphans = execFileSync('ps', ['-axww', '-o', 'args='], { encoding: 'utf8' }).split(log).length - 1;
scratch.remove();

const fifth = Math.ceil(samples.length / 5);
const [early, late] = [samples.slice(fifth, 2 * fifth), samples.slice(-fifth)];
const trend = (key) => [early, late].map((part) => Math.round(median(part.map((sample) => sample[key]))));
const [mb, files] = [trend('mb'), trend('files')];
console.log({ minutes, ...counts, mb, files, orphans, code });
process.exitCode =
  counts.wrong + counts.lost + orphans + code > 0 || mb[1] > mb[0] * 1.25 || files[1] > files[0] + 10 ? 1 : 0;
