import { createHash } from 'node:crypto';
import type { Change } from '../../changes/list-changes.ts';
import { removingRules } from '../../claude-code/permission-of.ts';
import type { Setup } from '../../claude-code/setup.ts';
import type { History } from '../../claude-code/transcripts/history.ts';
import { cacheFile } from '../../system/cache-file.ts';
import type { Host } from '../../system/host.ts';

/** Claude Code saves `~/.claude.json` as it works and as it exits, so a write this soon after a request is its own. */
const ownWriteMs = 10 * 60e3;

/** When a setting last changed, as far as files and earlier audits tell. */
export function configChangedAt(host: Host, setup: Setup, history: History, changes: Change[]): number {
  const lastActivity = history.conversations.reduce((last, { thread }) => Math.max(last, thread.lastAt), 0);
  const edits = setup.files
    .filter(({ state }) => state !== 'misplaced')
    .map(({ kind, modifiedAt = 0 }) => (kind === 'global' && modifiedAt < lastActivity + ownWriteMs ? 0 : modifiedAt));
  return Math.max(lastSeenOtherwise(host, setup), ...edits, ...changes.map(({ time }) => time));
}

type Sighting = { digest: string; at: number; otherwiseAt: number };

/** When an audit last found other loading settings here. An unset variable or a deleted file has no date of its own. */
function lastSeenOtherwise(host: Host, setup: Setup): number {
  const file = cacheFile<Sighting>(host, `loading-settings/${digestOf(setup.paths.cwd)}`, 1);
  const last = file.read();
  // Inside a conversation the variables are its launcher's, which says nothing of a change.
  if (host.env.CLAUDECODE) return last?.otherwiseAt ?? 0;
  const digest = digestOf(loadingSettings(setup));
  const otherwiseAt = (last?.digest === digest ? last.otherwiseAt : last?.at) ?? 0;
  file.write({ digest, at: Date.now(), otherwiseAt });
  return otherwiseAt;
}

function loadingSettings({ env, provider, permissions, toolList, servers }: Setup): unknown[] {
  return [
    ...['ENABLE_TOOL_SEARCH', 'CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS'].map((name) => env.get(name)?.value),
    provider,
    removingRules(permissions, 'ToolSearch').length,
    toolList?.tools,
    servers.flatMap(({ name, alwaysLoad }) => (alwaysLoad === undefined ? [] : [name, alwaysLoad])),
  ];
}

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}
