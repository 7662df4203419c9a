// npm run bench [-- NAME...] prints one table for bench/NAME.bench.mjs, or for all of them.
import { readdirSync } from 'node:fs';

const all = readdirSync(new URL('.', import.meta.url)).flatMap((file) => file.match(/^(.+)\.bench\.mjs$/)?.[1] ?? []);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const figure = (value) => Number(value.toPrecision(value >= 1000 ? 4 : 3)).toLocaleString('en-US');

function verdict({ value, unit, peer, target }) {
  if (!target) return ['', ''];
  const [text, met] =
    'ofPeer' in target
      ? [`≤ ${target.ofPeer}×`, value <= peer.value * target.ofPeer]
      : 'atMost' in target
        ? [`≤ ${figure(target.atMost)} ${unit}`, value <= target.atMost]
        : [`≥ ${figure(target.atLeast)} ${unit}`, value >= target.atLeast];
  return [text, met ? 'met' : '**missed**'];
}

const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
line(['What', 'mcptare', 'Peak MB', 'Beside', 'Ratio', 'Target', 'Result']);
line(['---', '---:', '---:', '---', '---:', '---', '---']);
for (const name of names) {
  const { measure } = await import(`./${name}.bench.mjs`);
  for (const result of await measure()) {
    const { what, value, unit, peer, mb } = result;
    const beside = peer
      ? [`${peer.name}: ${figure(peer.value)} ${unit}`, `${(value / peer.value).toFixed(2)}×`]
      : ['', ''];
    line([what, `${figure(value)} ${unit}`, mb ? Math.round(mb) : '', ...beside, ...verdict(result)]);
  }
}
