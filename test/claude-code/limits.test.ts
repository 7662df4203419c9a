import { expect, test } from 'vitest';
import { markdownIn } from '../../src/claude-code/settings/find-agent.ts';
import { listTranscripts } from '../../src/claude-code/transcripts/list-transcripts.ts';
import { scratch } from '../support/test-scratch.ts';

test.each([
  ['transcripts', 8, 'a.jsonl', (folder) => listTranscripts(folder).files.map(({ path }) => path)],
  ['subagents', 4, 'a.md', (folder) => markdownIn(folder)],
])('%s are looked for %i folders deep', (_, depth, name, list) => {
  const home = scratch();
  const [deepest] = [depth, depth + 1].map((levels) => home.write(`${'d/'.repeat(levels)}${name}`, '\n'));
  expect(list(home.project)).toEqual([deepest]);
});
