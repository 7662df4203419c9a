import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { shared } from '../test/support/paths.mjs';

/** Writes a history of that size into a scratch home. Gives its true totals, and its main transcripts from the largest. */
export async function writeHistory(scratch, size, seed) {
  const options = ['--out', scratch.home, '--cwd', scratch.project, '--size', size, '--seed', String(seed)];
  const { code, stderr } = await scratch.exec('node', [shared('tools/gen-history.mjs'), ...options]);
  if (code !== 0) throw new Error(stderr);
  const folder = scratch.path('~/.claude/projects');
  const transcripts = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.jsonl') && !name.includes('subagents'))
    .map((name) => ({ file: join(folder, name), bytes: statSync(join(folder, name)).size }))
    .sort((a, b) => b.bytes - a.bytes);
  return { truth: JSON.parse(readFileSync(scratch.path('~/truth.json'), 'utf8')), transcripts };
}

/** The lines of one more request that calls a server, to append to a transcript. */
export function oneMoreTurn() {
  const id = crypto.randomUUID();
  const line = (fields) =>
    `${JSON.stringify({ parentUuid: null, isSidechain: false, ...fields, timestamp: new Date() })}\n`;
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: 900,
    cache_read_input_tokens: 60_000,
    output_tokens: 200,
  };
  const call = { type: 'tool_use', id, name: 'mcp__github__get_issue', input: {} };
  const message = { id, type: 'message', role: 'assistant', model: 'claude-opus-4-6', content: [call], usage };
  const result = { tool_use_id: id, type: 'tool_result', content: 'word '.repeat(2000) };
  return `\n${line({ message, type: 'assistant' })}${line({ type: 'user', message: { role: 'user', content: [result] } })}`;
}
