import { bin } from '../test/support/paths.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { row, timeCommands } from './harness.mjs';

export async function measure() {
  const scratch = createScratch();
  try {
    const lines = ['--version', '--help', 'audit --help'];
    const commands = Object.fromEntries(lines.map((line) => [line, ['node', bin, ...line.split(' ')]]));
    const times = await timeCommands(scratch, { bare: ['node', '-e', '0'], ...commands }, { runs: 21 });
    return lines.map((line) =>
      row(`\`${line}\``, times[line].wall, 'ms', {
        peer: { name: '`node -e 0`', value: times.bare.wall },
        target: line.startsWith('-') ? { ofPeer: 2 } : undefined,
        mb: times[line].mb,
      }),
    );
  } finally {
    scratch.remove();
  }
}
