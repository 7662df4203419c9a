import { wirePrefix } from '../../wire-name.ts';
import type { Extent, Offer } from '../history.ts';
import { isMcpTool } from '../tool-names.ts';
import { addServerName, addTrace, timeOf, type Draft } from './draft.ts';
import { readPrompt } from './read-user.ts';
import type { Line } from './record-shape.ts';
import { itemsOf, type List } from './skim.ts';
import { nameAt, textAt, valueAt, type Span } from './span.ts';

export const readAttachments = new Set([
  'deferred_tools_delta',
  'mcp_instructions_delta',
  'mcp_resource',
  'queued_command',
]);

/** Adds what Claude Code told the model about servers. `extent` is the line's place in the file. */
export function readAttachment(draft: Draft, bytes: Buffer, line: Line, extent: Extent): void {
  const { attachment } = line;
  const type = nameAt(bytes, attachment.type);
  const time = (): number => timeOf(draft, textAt(bytes, line.timestamp));
  if (type === 'mcp_resource') addTrace(draft, 'resource', nameAt(bytes, attachment.server), time());
  else if (type === 'queued_command') readPrompt(draft, textAt(bytes, attachment.prompt) ?? '', time());
  else if (type === 'mcp_instructions_delta') {
    draft.notes.noticeLines.push(extent);
    offerServers(draft, 'removed', textsAt(bytes, attachment.removedNames));
    offerServers(draft, 'instructions', textsAt(bytes, attachment.addedNames));
  } else if (type === 'deferred_tools_delta') {
    draft.notes.noticeLines.push(extent);
    offerTools(draft, 'removed', textsAt(bytes, attachment.removedNames));
    offerTools(draft, 'names', textsAt(bytes, attachment.addedNames));
    const failed = namesOf(bytes, attachment.failedMcpServers);
    offerServers(draft, 'failed', [...failed, ...textsAt(bytes, attachment.needsAuthMcpServers)]);
  }
}

/** Adds the tools that a request sent. */
export function readShape(draft: Draft, bytes: Buffer, line: Line, extent: Extent): void {
  const tools = namesOf(bytes, line.shape.tools);
  // A request without tools is a side job, such as naming the session.
  if (tools.length === 0) return;
  draft.notes.shapeLine = extent;
  offerTools(draft, 'request', tools);
}

function offerServers(draft: Draft, source: Offer['source'], names: string[]): void {
  for (const name of names) addServerName(draft, name);
  if (names.length > 0) offerTools(draft, source, names.map(wirePrefix));
}

function offerTools({ notes, requests }: Draft, source: Offer['source'], wireNames: string[]): void {
  const stems = new Set<string>();
  for (const name of wireNames) if (isMcpTool(name)) stems.add(name.slice('mcp__'.length, name.lastIndexOf('__')));
  if (stems.size === 0 && source === 'removed') return;
  const servers = [...stems].join(' ');
  const last = notes.offers.at(-1);
  if (last?.source !== source || last.servers !== servers)
    notes.offers.push({ from: requests.length, source, servers });
}

function textsAt(bytes: Buffer, span: Span): string[] {
  const value = valueAt(bytes, span);
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

function namesOf(bytes: Buffer, items: List<{ name: Span }>): string[] {
  return itemsOf(items)
    .map(({ name }) => nameAt(bytes, name) ?? '')
    .filter(Boolean);
}
