import { expect, it } from 'vitest';
import { sampleTranscript } from '../../src/audit/sample/sample-transcript.ts';
import { scratch } from '../support/test-scratch.ts';

/** The finding, after ten conversations that each get one result and then make `later` requests. */
async function findingAfter({ resultTokens = 20_000, later = 40, tool = 'query', config = {} }) {
  const home = scratch();
  home.write('~/.config/mcptare/config.json', config);
  for (let day = 1; day <= 10; day++) {
    const turns = [
      { tool: `mcp__db__${tool}`, resultTokens },
      ...Array(later).fill({ tool: 'Read', resultTokens: 10 }),
    ];
    const conversation = {
      id: `c${day}`,
      cwd: home.project,
      version: '2.1.358',
      model: 'claude-opus-5-6',
      tools: [],
      turns,
    };
    const transcript = sampleTranscript({
      ...conversation,
      startedAt: Date.now() - day * 864e5,
      firstRequestTokens: 20_000,
    });
    home.write(`~/.claude/projects/${home.project.replace(/\W/g, '-')}/c${day}.jsonl`, transcript);
  }
  const { findings } = await home.json(['audit', '--no-probe', '--claude-version', '2.1.358']);
  return findings.find(({ rule }) => rule === 'large-results');
}

it('proposes keeping aside results that long conversations carry', async () => {
  const { remedy, saving } = await findingAfter({});
  expect(remedy).toContain('add ["db__query"] to "gateway.keepAside"');
  expect(saving.tokens).toBe(-1000);
  // Less than all that was carried: 10 results of 20,000 tokens in 40 requests each, in 9 days.
  expect(saving.tokensPerMonth).toBeLessThan((10 * 20_000 * 40 * 30) / 9);
  expect(saving.tokensPerMonth).toBeGreaterThan((5 * 20_000 * 40 * 30) / 9);
});

it.each([
  ['small results', { resultTokens: 2000 }],
  ['results that are hardly carried', { later: 1 }],
  ['images', { tool: 'take_screenshot' }],
  ['what is kept aside already', { config: { gateway: { keepAside: ['db__*'] } } }],
])('leaves %s alone', async (_, history) => expect(await findingAfter(history)).toBeUndefined());
