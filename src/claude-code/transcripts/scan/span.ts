import { backslash, quote } from './skip-json.ts';

/** Where a JSON value lies in the bytes. An absent one ends at 0. */
export type Span = { start: number; end: number };

export const has = (span: Span): boolean => span.end > 0;

export function valueAt(bytes: Buffer, span: Span): unknown {
  try {
    return has(span) ? JSON.parse(bytes.toString('utf8', span.start, span.end)) : undefined;
  } catch {
    return undefined;
  }
}

export function textAt(bytes: Buffer, span: Span): string | undefined {
  if (!has(span) || bytes[span.start] !== quote) return undefined;
  const raw = bytes.toString('utf8', span.start + 1, span.end - 1);
  return raw.includes('\\') ? (valueAt(bytes, span) as string | undefined) : raw;
}

/** A count of tokens. Anything that is not one is 0. */
export function countAt(bytes: Buffer, span: Span): number {
  if (!has(span)) return 0;
  let count = 0;
  for (let at = span.start; at < span.end; at++) {
    const digit = bytes[at]! - 0x30;
    if (digit < 0 || digit > 9) {
      count = Math.round(Number(valueAt(bytes, span)));
      break;
    }
    count = count * 10 + digit;
  }
  return count > 0 && count < 2 ** 31 ? count : 0;
}

export function isTrueAt(bytes: Buffer, span: Span): boolean {
  return has(span) && bytes[span.start] === 0x74;
}

/** Stands for an id, so that ids need be neither decoded nor kept. 0 when there is none. */
export function idAt(bytes: Buffer, span: Span): number {
  if (!has(span) || bytes[span.start] !== quote || span.end - span.start === 2) return 0;
  for (let at = span.start; at < span.end; at++)
    if (bytes[at] === backslash) return hashText(textAt(bytes, span) ?? '');
  return hashBytes(bytes, span.start + 1, span.end - 1);
}

const nothing = new Uint8Array();
const recentNames = Array.from({ length: 1024 }, () => ({ raw: nothing, text: '' as string | undefined }));

/** `textAt` for short values that recur, such as types, models and tool names: they are decoded once. */
export function nameAt(bytes: Buffer, span: Span): string | undefined {
  if (!has(span)) return undefined;
  const { start, end } = span;
  const length = end - start;
  if (length > 1024) return undefined;
  const slot = (length * 61 + bytes[start + (length >> 1)]! * 7 + (bytes[end - 2] ?? 0)) & 1023;
  const recent = recentNames[slot]!;
  if (recent.raw.length === length) {
    let same = 0;
    while (same < length && recent.raw[same] === bytes[start + same]) same++;
    if (same === length) return recent.text;
  }
  const text = textAt(bytes, span);
  recentNames[slot] = { raw: new Uint8Array(bytes.subarray(start, end)), text };
  return text;
}

export function hashText(text: string): number {
  const bytes = Buffer.from(text);
  return hashBytes(bytes, 0, bytes.length);
}

/** Two multiplicative hashes joined into a positive integer of 53 bits. */
export function hashBytes(bytes: Uint8Array, start: number, end: number): number {
  let low = 0x811c9dc5 | 0;
  let high = 0x2545f491;
  for (let at = start; at < end; at++) {
    low = Math.imul(low ^ bytes[at]!, 0x01000193);
    high = Math.imul(high ^ bytes[at]!, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}
