import type { OfferedTool } from '../../catalog/expose.ts';
import { signatureOf, type Described, type Detail } from '../../catalog/signature/signature-of.ts';
import { learnedKey, type Learned } from './shape-memory.ts';
import { countTokens } from './token-budget.ts';

const recentMs = 14 * 864e5;
const mostTried = 30;
const detail: Detail = { descriptionLength: 60, input: {}, output: { depth: 3, width: 16 } };

/**
 * Signatures of the tools that recent conversations used most, within `tokens`. Each saves a search, which is a whole
 * request. They stand in order of name, so that the text changes, and the prompt cache is lost, only when the set does.
 */
export function familiarTools(
  tools: Iterable<OfferedTool>,
  learned: Learned,
  describe: (tool: OfferedTool) => Described,
  { tokens, now }: { tokens: number; now: number },
): string {
  const used = [...tools]
    .map((tool) => ({
      tool,
      uses: learned[learnedKey(tool)]?.uses.filter((time) => now - time < recentMs).length ?? 0,
    }))
    .filter(({ uses }) => uses > 0)
    .sort((a, b) => b.uses - a.uses)
    .slice(0, mostTried)
    .map(({ tool, uses }) => {
      const text = signatureOf(describe(tool), detail);
      return { text, uses, size: countTokens(`${text}\n`) };
    });
  let room = tokens;
  return used
    .sort((a, b) => b.uses / b.size - a.uses / a.size)
    .filter(({ size }) => size <= room && (room -= size) >= 0)
    .map(({ text }) => text)
    .sort()
    .join('\n');
}
