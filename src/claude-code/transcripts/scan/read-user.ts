import type { Call } from '../rows.ts';
import { isMeasured, mentionKey } from '../tool-names.ts';
import { addTrace, timeOf, type Draft } from './draft.ts';
import type { Block, Turn } from './record-shape.ts';
import { itemsOf, type List } from './skim.ts';
import { has, idAt, isTrueAt, nameAt, textAt, type Span } from './span.ts';

/** How far back a result looks for its call. */
const recentCalls = 256;
const promptCommand = /<command-name>\/?(mcp__[\w.:-]{1,256})/g;
// `@server:uri` attaches a resource, and a channel is a server that sends messages of its own.
const mention = /(?:^|\s)@((?:plugin:[^\s:]{1,128}:)?[^\s:]{1,128}):\S|<channel source="([^"]{1,256})"/g;

/** Whether results are worth reading: the last request called an MCP tool or searched. */
export function awaitsResults({ calls, requests }: Draft): boolean {
  const oldest = Math.max(0, calls.length - recentCalls);
  for (let index = calls.length - 1; index >= oldest && calls[index]!.request === requests.length - 1; index--)
    if (isMeasured(calls[index]!.tool)) return true;
  return false;
}

export function holdsResults({ message: { content } }: Turn): boolean {
  return content.count > 0 && has(content.pool[0]!.tool_use_id);
}

/** Adds the results of calls, or what a prompt asked of servers. */
export function readUser(draft: Draft, bytes: Buffer, turn: Turn): void {
  const { content } = turn.message;
  if (holdsResults(turn)) {
    if (awaitsResults(draft)) for (const block of itemsOf(content)) readResult(draft, bytes, block);
    return;
  }
  for (const text of textsOf(content))
    readPrompt(draft, textAt(bytes, text) ?? '', timeOf(draft, textAt(bytes, turn.timestamp)));
}

export function readPrompt(draft: Draft, text: string, time: number): void {
  if (!/[<@]/.test(text)) return;
  for (const [, name] of text.matchAll(promptCommand)) addTrace(draft, 'prompt', name, time);
  const named = new Set(Array.from(text.matchAll(mention), ([, resource, channel]) => resource ?? channel ?? ''));
  for (const name of named) addTrace(draft, 'mention', mentionKey(name), time);
}

function readResult({ calls }: Draft, bytes: Buffer, block: Block): void {
  const call = findCall(calls, idAt(bytes, block.tool_use_id));
  if (!call) return;
  const parts = itemsOf(block.content);
  call.failed = isTrueAt(bytes, block.is_error);
  call.resultBytes = textsOf(block.content).reduce((sum, { start, end }) => sum + Math.max(0, end - start - 2), 0);
  call.resultImages = parts.filter(({ type }) => nameAt(bytes, type) === 'image').length;
  if (call.tool === 'ToolSearch') call.targets = parts.flatMap((part) => nameAt(bytes, part.tool_name) ?? []).join(' ');
}

/** Content is one text, or a list of blocks. */
function textsOf(content: List<{ text: Span }>): Span[] {
  return content.count > 0 ? itemsOf(content).map(({ text }) => text) : [content];
}

function findCall(calls: Draft['calls'], id: number): Call | undefined {
  const oldest = Math.max(0, calls.length - recentCalls);
  for (let index = calls.length - 1; index >= oldest; index--) if (calls[index]!.id === id) return calls[index];
  return undefined;
}
