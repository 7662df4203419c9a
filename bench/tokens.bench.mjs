import { row } from './harness.mjs';
import { figures, geometricMean, ratios, runStack, stacks } from './tokens/run-stack.mjs';

/** Bifrost's published savings at 96, 251 and 508 tools, on tasks of its own. */
const published = { small: 58, medium: 84.5, large: 92.8 };

export async function measure() {
  const rows = [];
  for (const [name, servers] of Object.entries(stacks)) {
    const { report } = await runStack(servers);
    const mean = (arm) => geometricMean(figures(report, arm, 'tokens'));
    const peer = { name: 'Tool Search', value: mean('native') };
    const worst = Math.max(...['recommended', 'first use'].flatMap((arm) => ratios(report, arm, 'native')));
    const saved = 100 * (1 - mean('recommended') / mean('loaded'));
    const isLarge = name === 'large';
    rows.push(
      row(`Five tasks, ${name} stack`, mean('recommended'), 'tokens', {
        peer,
        target: isLarge ? { ofPeer: 0.5 } : undefined,
      }),
      ...(isLarge ? ['shapes only', 'first use', 'trimmed'] : []).map((arm) =>
        row(`The same, ${arm}`, mean(arm), 'tokens', { peer }),
      ),
      row(`Its worst task against Tool Search, first use included`, 100 * worst, '%', { target: { atMost: 105 } }),
      row('Saved against everything loaded', saved, '%', {
        peer: { name: 'Bifrost, published', value: published[name] },
        target: { atLeast: published[name] },
      }),
    );
  }
  return rows;
}
