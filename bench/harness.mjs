// What every `*.bench.mjs` uses. Each exports `async function measure()`, which returns rows made by `row`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** One run of a whole process in a scratch home: wall and CPU milliseconds, and peak memory in MB. */
async function timeOnce(scratch, [command, ...args], { exits = [0], ...options } = {}) {
  const report = join(scratch.root, 'time.txt');
  const started = performance.now();
  const result = await scratch.exec('/usr/bin/time', ['-q', '-f', '%U %S %M', '-o', report, command, ...args], options);
  const wall = performance.now() - started;
  if (!exits.includes(result.code)) throw new Error(`${args.join(' ')} exited with ${result.code}: ${result.stderr}`);
  const [user, system, peak] = readFileSync(report, 'utf8').split(' ').map(Number);
  return { wall, cpu: (user + system) * 1000, mb: peak / 1024, stdout: result.stdout };
}

/** Times named commands in turn, so that all meet the same machine, and gives each one's medians. */
export async function timeCommands(scratch, commands, { runs = 5, before, ...options } = {}) {
  const samples = Object.fromEntries(Object.keys(commands).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, command] of Object.entries(commands)) {
      await before?.(name);
      samples[name].push(await timeOnce(scratch, command, options));
    }
  }
  const medians = (taken) =>
    Object.fromEntries(['wall', 'cpu', 'mb'].map((key) => [key, median(taken.map((one) => one[key]))]));
  return Object.fromEntries(Object.entries(samples).map(([name, taken]) => [name, medians(taken)]));
}

/**
 * One line of the table. `peer` is `{ name, value }` in the same unit. `target` is `{ atMost }`, `{ atLeast }`, or
 * `{ ofPeer }`: the greatest allowed ratio of ours to the peer's.
 */
export const row = (what, value, unit, { peer, target, mb } = {}) => ({ what, value, unit, peer, target, mb });

/** One file under src/, as it is shipped. `source` reaches every import through a getter, which would be timed too. */
export async function bundled(scratch, file) {
  const { build } = await import('tsdown');
  const entry = { bundled: new URL(`../src/${file}`, import.meta.url).pathname };
  const options = { config: false, dts: false, logLevel: 'silent', deps: { onlyBundle: false } };
  await build({ ...options, entry, outDir: scratch.path('bundle') });
  return import(pathToFileURL(scratch.path('bundle/bundled.mjs')).href);
}
