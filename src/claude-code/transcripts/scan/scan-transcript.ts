import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { hashText } from '../hash-text.ts';
import { parseRecord } from './fields.ts';
import {
  closeReader,
  openReader,
  readLine,
  skipLine,
  type Contents,
  type LineReader,
  type Skim,
} from './line-reader.ts';

/** What a transcript held when it was read. */
export type Scan = Contents & {
  /** Where reading goes on when the file grows, and a hash of the bytes around its start and that place. */
  offset: number;
  fingerprint: number;
  /** A last line that is cut or still being written. It is read again with what follows it. */
  tail?: Contents;
};

const chunkBytes = 256 * 1024;
export const maxLineBytes = 64 * 1024 * 1024;
const newline = 0x0a;
/** Shared by all scans. Only the pages that a long line reaches take memory. */
let buffer = Buffer.alloc(0);

export type ScanOptions = {
  /** Only what was added since this scan is read. It is taken over. */
  earlier?: Scan;
  skim?: Skim;
  /** Reading stops at the end of a line after about this much. */
  maxBytes?: number;
};

/** `resumed`: the file still began as it did in the earlier scan. */
export function scanTranscript(file: string, options: ScanOptions = {}): Scan & { resumed: boolean } {
  const { earlier } = options;
  const fd = openSync(file, 'r');
  try {
    const { size, mtimeMs } = fstatSync(fd);
    const resumed =
      earlier !== undefined && earlier.offset <= size && fingerprintOf(fd, earlier.offset) === earlier.fingerprint;
    const reader = openReader(resumed ? earlier : undefined, mtimeMs);
    const { offset, rest } = readLines(fd, resumed ? earlier.offset : 0, size, reader, options);
    let tail: Contents | undefined;
    if (rest.length > 0) {
      const cut = openReader(undefined, mtimeMs);
      skipLine(cut, rest);
      tail = closeReader(cut);
    }
    return { ...closeReader(reader), offset, fingerprint: fingerprintOf(fd, offset), tail, resumed };
  } finally {
    closeSync(fd);
  }
}

/** Feeds the reader whole lines, and returns where they ended and the unfinished line after them. */
function readLines(
  fd: number,
  from: number,
  size: number,
  reader: LineReader,
  { skim, maxBytes = Infinity }: ScanOptions,
): { offset: number; rest: Buffer } {
  const needed = Math.min(size - from, maxLineBytes);
  if (buffer.length < needed) buffer = Buffer.allocUnsafeSlow(needed);
  let offset = from;
  let held = 0;
  let overlong = false;
  for (;;) {
    const length = readSync(
      fd,
      buffer,
      held,
      Math.min(chunkBytes, buffer.length - held, size - offset - held),
      offset + held,
    );
    const bytes = buffer.subarray(0, held + length);
    const hasBom = offset === 0 && bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    let start = hasBom ? 3 : 0;
    for (let end = bytes.indexOf(newline, held); end >= 0; end = bytes.indexOf(newline, start)) {
      if (!overlong) readLine(reader, bytes, start, end, offset, skim);
      overlong = false;
      start = end + 1;
    }
    if (length === 0 || offset + bytes.length === size) {
      const rest = bytes.subarray(overlong ? bytes.length : start);
      // A last line without its line end counts once it is whole.
      if (rest.length === 0 || !parseRecord(rest.toString()))
        return { offset: offset + bytes.length - rest.length, rest };
      readLine(reader, bytes, start, bytes.length, offset);
      return { offset: offset + bytes.length, rest: bytes.subarray(0, 0) };
    }
    if (start > 0 && offset + start - from >= maxBytes) return { offset: offset + start, rest: bytes.subarray(0, 0) };
    held = bytes.length - start;
    if (overlong || held >= maxLineBytes - 3) {
      if (!overlong) skipLine(reader, bytes.subarray(start));
      [overlong, start, held] = [true, bytes.length, 0];
    }
    if (start > 0) buffer.copyWithin(0, start, bytes.length);
    offset += start;
  }
}

function fingerprintOf(fd: number, offset: number): number {
  const length = Math.min(offset, 512);
  const sample = Buffer.alloc(2 * length);
  readSync(fd, sample, 0, length, 0);
  readSync(fd, sample, length, length, offset - length);
  return hashText(sample.toString('latin1'));
}
