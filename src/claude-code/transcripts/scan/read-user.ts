import type { Call } from '../rows.ts';
import { isMeasured, mentionKey } from '../tool-names.ts';
import { addTrace, timeOf, type Draft } from './draft.ts';
import { blocksOf, type Block, type Turn } from './record-shape.ts';
import { idAt, isTrueAt, nameAt, textAt, type Span } from './span.ts';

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

/** Adds the results of calls, or what a prompt asked of servers. */
export function readUser(draft: Draft, bytes: Buffer, turn: Turn): void {
  const blocks = blocksOf(turn);
  if (blocks[0]?.tool_use_id) {
    if (awaitsResults(draft)) for (const block of blocks) readResult(draft, bytes, block);
    return;
  }
  const content = turn.message?.content;
  for (const text of Array.isArray(content) ? content.map((block) => block.text) : [content])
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
  const { content = [] } = block;
  const parts = Array.isArray(content) ? content : [{ text: content }];
  call.failed = isTrueAt(bytes, block.is_error);
  call.resultBytes = parts.reduce((sum, { text }) => sum + lengthOf(text), 0);
  if (!Array.isArray(content)) return;
  call.resultImages = content.filter(({ type }) => nameAt(bytes, type) === 'image').length;
  if (call.tool === 'ToolSearch')
    call.targets = content.flatMap((part) => nameAt(bytes, part.tool_name) ?? []).join(' ');
}

function findCall(calls: Call[], id: number): Call | undefined {
  const oldest = Math.max(0, calls.length - recentCalls);
  for (let index = calls.length - 1; index >= oldest; index--) if (calls[index]!.id === id) return calls[index];
  return undefined;
}

function lengthOf(text: Span | undefined): number {
  return text ? Math.max(0, text.end - text.start - 2) : 0;
}
