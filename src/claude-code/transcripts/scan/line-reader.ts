import { wirePrefix } from '../../wire-name.ts';
import type { Extent, Thread } from '../history.ts';
import { addTrace, closeDraft, openDraft, reopenDraft, timeOf, type Draft } from './draft.ts';
import { readAssistant } from './read-assistant.ts';
import { readAttachment, readAttachments, readShape } from './read-notices.ts';
import { awaitsResults, holdsResults, readUser } from './read-user.ts';
import { recordShape, type Turn } from './record-shape.ts';
import { createSkimmer } from './skim.ts';
import { skipSpace } from './skip-json.ts';
import { has, isTrueAt, nameAt } from './span.ts';

/** What a file's lines have said so far. */
export type Contents = {
  threads: Thread[];
  /** The thread of the last line. */
  key: string;
  /** The first few working folders; the one that Claude Code started in is among them. */
  folders: string[];
  records: number;
  skippedLines: number;
};

export type LineReader = Omit<Contents, 'threads'> & { drafts: Map<string, Draft>; fallbackTime: number };

const { found: line, skim } = createSkimmer(recordShape, ['type', 'tool_use_id', 'timestamp']);
const readTypes = new Set([
  'assistant',
  'user',
  'progress',
  'attachment',
  'system',
  'api-request-shape',
  'api-request-route',
]);
/** Large or frequent, and known to hold no call that is not on another line. */
const ignoredTypes = new Set([
  'api-request-blob',
  'api-request',
  'call-started',
  'file-history-snapshot',
  'queue-operation',
]);
const calledName = /(?:"name"\s*:\s*"|<command-name>\/)(mcp__[\w-]{1,256})|"server"\s*:\s*"([^"\\]{1,256})"/g;

export function openReader(earlier: Contents | undefined, fallbackTime: number): LineReader {
  const { threads = [], key = '', folders = [], records = 0, skippedLines = 0 } = earlier ?? {};
  const drafts = new Map(threads.map((thread) => [thread.key, reopenDraft(thread, fallbackTime)]));
  return { drafts, key, folders, records, skippedLines, fallbackTime };
}

export function closeReader({ drafts, key, folders, records, skippedLines }: LineReader): Contents {
  return { threads: [...drafts.values()].map(closeDraft), key, folders, records, skippedLines };
}

/** Whether a line is one whole JSON object. */
export const isWholeRecord = (bytes: Buffer, start: number, end: number): boolean => skim(bytes, start, end);

/** The line being read. */
const current = { reader: openReader(undefined, 0), bytes: Buffer.alloc(0) as Buffer };

/** Reads the bytes from `start` to `end`, which lie `shift` bytes further on in the file. */
export function readLine(reader: LineReader, bytes: Buffer, start: number, end: number, shift: number): void {
  current.reader = reader;
  current.bytes = bytes;
  if (!skim(bytes, start, end, isEnough)) {
    if (skipSpace(bytes, start, end) < end) skipLine(reader, bytes.subarray(start, end));
    return;
  }
  reader.records++;
  const folder = reader.folders.length < 8 ? nameAt(bytes, line.cwd) : undefined;
  if (folder && !reader.folders.includes(folder)) reader.folders.push(folder);
  const type = nameAt(bytes, line.type) ?? '';
  if (readTypes.has(type)) readRecord(reader, bytes, type, [start + shift, end + shift]);
  // A later version may keep calls in a kind of record that is new to us.
  else if (!ignoredTypes.has(type) && !has(line.attachment.type)) salvage(reader, bytes.subarray(start, end));
}

/** Counts a line as skipped, keeping only the calls that can be made out on it. */
export function skipLine(reader: LineReader, text: Buffer): void {
  reader.skippedLines++;
  salvage(reader, text);
}

/** Most of a transcript's bytes are results, copies and snapshots, which their first few fields give away. */
function isEnough(): boolean {
  const { reader, bytes } = current;
  if (has(line.attachment.type)) return !readAttachments.has(nameAt(bytes, line.attachment.type) ?? '');
  const type = nameAt(bytes, line.type);
  if (type === undefined) return false;
  if (type === 'user')
    return holdsResults(line) && reader.drafts.size <= 1 && !awaitsResults(draftFor(reader, reader.key));
  if (type !== 'assistant') return ignoredTypes.has(type);
  return has(line.message.whole) && has(line.timestamp) && has(line.isSidechain) && reader.folders.length > 0;
}

function readRecord(reader: LineReader, bytes: Buffer, type: string, extent: Extent): void {
  if (type === 'progress') {
    const turn = line.data.message;
    const draft = has(turn.type) && draftFor(reader, `agent ${nameAt(bytes, line.data.agentId) ?? ''}`);
    if (draft)
      readTurn(
        draft,
        bytes,
        nameAt(bytes, turn.type),
        has(turn.timestamp) ? turn : { ...turn, timestamp: line.timestamp },
      );
    return;
  }
  // A line that does not say whose it is belongs with the one before it.
  if (has(line.isSidechain)) reader.key = isTrueAt(bytes, line.isSidechain) ? 'agent' : '';
  const draft = draftFor(reader, reader.key);
  if (type === 'attachment') readAttachment(draft, bytes, line, extent);
  else if (type === 'api-request-shape') readShape(draft, bytes, line, extent);
  else if (type === 'api-request-route') draft.notes.provider = nameAt(bytes, line.provider);
  else if (type === 'system') draft.notes.compacted ||= nameAt(bytes, line.subtype) === 'compact_boundary';
  else readTurn(draft, bytes, type, line);
  if (has(line.version)) draft.notes.version = nameAt(bytes, line.version);
}

function readTurn(draft: Draft, bytes: Buffer, type: string | undefined, turn: Turn): void {
  if (type === 'assistant') readAssistant(draft, bytes, turn);
  else if (type === 'user') readUser(draft, bytes, turn);
}

function salvage(reader: LineReader, text: Buffer): void {
  if (!text.includes('tool_use"') && !text.includes('<command-name>')) return;
  const draft = draftFor(reader, reader.key);
  for (const [, tool, server] of text.toString().matchAll(calledName))
    addTrace(draft, 'unclear', tool ?? wirePrefix(server!), timeOf(draft, undefined));
}

function draftFor({ drafts, fallbackTime }: LineReader, key: string): Draft {
  return drafts.get(key) ?? drafts.set(key, openDraft(key, fallbackTime)).get(key)!;
}
