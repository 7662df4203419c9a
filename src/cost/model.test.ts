import { expect, it } from 'vitest';
import { findModel } from './model.ts';

it.each([
  ['claude-opus-5-5', 'opus-5-5', 'new', 286, 1e6, false],
  ['claude-opus-5-6', 'opus-5-6', 'new', 286, 1e6, true],
  [' Claude-Sonnet-4-6[1M] ', 'sonnet-4-6', 'old', 497, 1e6, false],
  ['claude-sonnet-4-6', 'sonnet-4-6', 'old', 497, 2e5, false],
  ['claude-sonnet-4-20250514', 'sonnet-4', 'old', 313, 2e5, false],
  ['claude-sonnet-4-0', 'sonnet-4', 'old', 313, 2e5, false],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'sonnet-4-5', 'old', 496, 2e5, false],
  ['claude-haiku-4-5@20251001', 'haiku-4-5', 'old', 496, 2e5, false],
  ['anthropic/claude-opus-4.7', 'opus-4-7', 'new', 675, 1e6, false],
  ['claude-3-5-haiku-20241022', 'haiku-3-5', 'old', 313, 2e5, true],
  ['claude-fable-5', 'fable-5', 'new', 290, 1e6, true],
  ['opus', 'opus-5-6', 'new', 286, 1e6, true],
  ['glm-4.6', 'glm-4.6', 'new', 286, 2e5, true],
  ['__proto__', '__proto__', 'new', 286, 2e5, true],
])('knows %s', (id, name, family, preamble, window, assumed) => {
  expect(findModel(id)).toMatchObject({ id, name, family, preamble, window, assumed });
});
