import { bin } from '../test/support/paths.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { referenceServers } from '../test/support/servers.mjs';
import { row, timeCommands } from './harness.mjs';

export async function measure() {
  const scratch = createScratch();
  try {
    scratch.write('~/.claude.json', { mcpServers: referenceServers(scratch.project) });
    const commands = {
      study: ['node', bin, 'experiment', '--refresh'],
      capture: ['node', bin, 'audit', '--capture'],
    };
    const { study, capture } = await timeCommands(scratch, commands, { runs: 3 });
    return [
      row('`experiment`: 30 runs of Claude Code, four servers', study.wall / 1000, 's', {
        target: { atMost: 30 },
        mb: study.mb,
      }),
      row('`audit --capture`, four servers', capture.wall / 1000, 's', { mb: capture.mb }),
    ];
  } finally {
    scratch.remove();
  }
}
