import { wirePrefix } from '../../wire-name.ts';
import type { Extent, Thread } from '../history.ts';
import { addTrace, closeDraft, openDraft, reopenDraft, timeOf, type Draft } from './draft.ts';
import { readAssistant } from './read-assistant.ts';
import { readAttachment, readAttachments, readShape } from './read-notices.ts';
import { awaitsResults, readUser } from './read-user.ts';
import { blocksOf, recordShape, type Line, type Turn } from './record-shape.ts';
import { createSkimmer, skipSpace } from './skim.ts';
import { isTrueAt, nameAt } from './span.ts';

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

export type LineReader = {
  /** Reads the bytes from `start` to `end`, which lie `shift` bytes further on in the file. */
  read(bytes: Buffer, start: number, end: number, shift: number): void;
  /** Counts a line as skipped, keeping only the calls that can be made out on it. */
  skip(bytes: Buffer, start: number, end: number): void;
  contents(): Contents;
};

const skim = createSkimmer(recordShape, ['type', 'tool_use_id']);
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

/** Whether a line is one whole JSON object. */
export function isWholeRecord(bytes: Buffer, start: number, end: number): boolean {
  return skim(bytes, start, end) !== undefined;
}

export function createLineReader(earlier: Contents | undefined, fallbackTime: number): LineReader {
  const drafts = new Map(earlier?.threads.map((thread) => [thread.key, reopenDraft(thread, fallbackTime)]));
  const folders = [...(earlier?.folders ?? [])];
  let { key, records, skippedLines } = earlier ?? { key: '', records: 0, skippedLines: 0 };
  let bytes: Buffer;

  function draftFor(name: string): Draft {
    if (!drafts.has(name)) drafts.set(name, openDraft(name, fallbackTime));
    return drafts.get(name)!;
  }

  /** Most of a transcript's bytes are results, copies and snapshots, which their first few fields give away. */
  function enough(line: Line): boolean {
    if (line.attachment?.type) return !readAttachments.has(nameAt(bytes, line.attachment.type) ?? '');
    const type = nameAt(bytes, line.type);
    if (type !== 'user') return type !== undefined && ignoredTypes.has(type);
    if (!blocksOf(line)[0]?.tool_use_id) return false;
    return drafts.size <= 1 && !awaitsResults(draftFor(key));
  }

  function readTurn(draft: Draft, type: string | undefined, turn: Turn): void {
    if (type === 'assistant') readAssistant(draft, bytes, turn);
    else if (type === 'user') readUser(draft, bytes, turn);
  }

  function readLine(line: Line, type: string, extent: Extent): void {
    if (type === 'progress') {
      const turn = line.data?.message;
      if (!turn?.message) return;
      const draft = draftFor(`agent ${nameAt(bytes, line.data?.agentId) ?? ''}`);
      return readTurn(draft, nameAt(bytes, turn.type), { timestamp: line.timestamp, ...turn });
    }
    // A line that does not say whose it is belongs with the one before it.
    if (line.isSidechain) key = isTrueAt(bytes, line.isSidechain) ? 'agent' : '';
    const draft = draftFor(key);
    if (type === 'attachment') readAttachment(draft, bytes, line, extent);
    else if (type === 'api-request-shape') readShape(draft, bytes, line, extent);
    else if (type === 'api-request-route') draft.notes.provider = nameAt(bytes, line.provider);
    else if (type === 'system') draft.notes.compacted ||= nameAt(bytes, line.subtype) === 'compact_boundary';
    else readTurn(draft, type, line);
    if (line.version) draft.notes.version = nameAt(bytes, line.version);
  }

  function salvage(text: Buffer): void {
    if (!text.includes('tool_use"') && !text.includes('<command-name>')) return;
    const draft = draftFor(key);
    for (const [, tool, server] of text.toString().matchAll(calledName))
      addTrace(draft, 'unclear', tool ?? wirePrefix(server!), timeOf(draft, undefined));
  }

  function skip(text: Buffer, start: number, end: number): void {
    skippedLines++;
    salvage(text.subarray(start, end));
  }

  return {
    skip,
    read(text, start, end, shift) {
      bytes = text;
      const line = skim(bytes, start, end, enough);
      if (!line) return skipSpace(bytes, start, end) < end ? skip(bytes, start, end) : undefined;
      records++;
      const folder = folders.length < 8 ? nameAt(bytes, line.cwd) : undefined;
      if (folder && !folders.includes(folder)) folders.push(folder);
      const type = nameAt(bytes, line.type) ?? '';
      if (readTypes.has(type)) readLine(line, type, [start + shift, end + shift]);
      // A later version may keep calls in a kind of record that is new to us.
      else if (!ignoredTypes.has(type) && !line.attachment) salvage(bytes.subarray(start, end));
    },
    contents: () => ({ threads: [...drafts.values()].map(closeDraft), key, folders, records, skippedLines }),
  };
}
