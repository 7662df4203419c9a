import type { Change } from '../../changes/list-changes.ts';
import type { Setup } from '../../claude-code/setup.ts';
import type { History } from '../../claude-code/transcripts/history.ts';

/** Claude Code saves `~/.claude.json` as it works and as it exits, so a write this soon after a request is its own. */
const ownWriteMs = 10 * 60e3;

/** When a setting last changed, as far as files tell. */
export function configChangedAt(setup: Setup, history: History, changes: Change[]): number {
  const lastActivity = history.conversations.reduce((last, { thread }) => Math.max(last, thread.lastAt), 0);
  const edits = setup.files
    .filter(({ state }) => state !== 'misplaced')
    .map(({ kind, modifiedAt = 0 }) => (kind === 'global' && modifiedAt < lastActivity + ownWriteMs ? 0 : modifiedAt));
  return Math.max(0, ...edits, ...changes.map(({ time }) => time));
}
