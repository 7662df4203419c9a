import { isUtf8 } from 'node:buffer';
import { parseExact, writeExact } from './exact-json.ts';

// Nearly all of a large result is one or two strings, which the gateway mostly passes on unread. Decoding and encoding
// them would be most of its work. So they stay the bytes that they came as, until something reads them.

const shortestKept = 8192;
const mark = `long${Math.random().toString(36).slice(2)}:`;
const marked = new RegExp(`"${mark}(\\d+)"`);
const [quote, backslash] = [34, 92];
const isShortEscape = new Uint8Array(256).map((_, byte) => Number('"\\/bfnrt'.includes(String.fromCharCode(byte))));

/** Set only while `writeKeeping` runs. */
let spliced: Buffer[] | undefined;

/** `parseExact` of UTF-8 bytes, whose long strings are checked at once and decoded when first read. */
export function parseKeeping(bytes: Buffer): unknown {
  const literals: Buffer[] = [];
  let skeleton = '';
  let copied = 0;
  for (let start = 0; start < bytes.length; start++) {
    if (bytes[start] !== quote) continue;
    const end = endOfLiteral(bytes, start);
    if (end - start >= shortestKept && isMemberValue(bytes, start) && isUtf8(bytes.subarray(start, end))) {
      skeleton += `${bytes.toString('utf8', copied, start)}"${mark}${literals.push(bytes.subarray(start, end)) - 1}"`;
      copied = end;
    }
    start = end - 1;
  }
  const value = parseExact(skeleton + bytes.toString('utf8', copied));
  const holders = literals.length > 0 ? [value as Record<string, unknown>] : [];
  for (const holder of holders) {
    for (const key in holder) {
      const item = holder[key];
      if (typeof item === 'object' && item !== null) holders.push(item as typeof holder);
      else if (typeof item === 'string' && item.startsWith(mark))
        keep(holder, key, literals[Number(item.slice(mark.length))]!);
    }
  }
  return value;
}

/** `writeExact`, with the strings of `parseKeeping` copied as they came. */
export function writeKeeping(value: unknown): string | Buffer {
  const literals: Buffer[] = (spliced = []);
  try {
    const json = writeExact(value);
    if (literals.length === 0) return json;
    return Buffer.concat(
      json.split(marked).map((part, index) => (index % 2 ? literals[Number(part)]! : Buffer.from(part))),
    );
  } finally {
    spliced = undefined;
  }
}

function keep(holder: object, key: string, literal: Buffer): void {
  let text: string | undefined;
  const plain = { enumerable: true, configurable: true };
  Object.defineProperty(holder, key, {
    ...plain,
    get: () => (spliced ? mark + (spliced.push(literal) - 1) : (text ??= JSON.parse(literal.toString()) as string)),
    set(value: unknown) {
      Object.defineProperty(holder, key, { ...plain, writable: true, value });
    },
  });
}

function isMemberValue(bytes: Buffer, start: number): boolean {
  return bytes[bytes[start - 1] === 32 ? start - 2 : start - 1] === 58;
}

/** The offset after the string that opens at `start`. It throws where `JSON.parse` would. */
function endOfLiteral(bytes: Buffer, start: number): number {
  for (let index = start + 1, { length } = bytes; index < length; index++) {
    const byte = bytes[index]!;
    if (byte > quote && byte !== backslash) continue;
    if (byte === quote) return index + 1;
    if (byte < 32) break;
    if (byte !== backslash || isShortEscape[bytes[++index]!]) continue;
    if (
      bytes[index] !== 117 ||
      !isHex(bytes[++index]) ||
      !isHex(bytes[++index]) ||
      !isHex(bytes[++index]) ||
      !isHex(bytes[++index])
    )
      break;
  }
  throw new SyntaxError('A string is not valid JSON');
}

const isHex = (byte = 0): boolean => (byte >= 48 && byte <= 57) || ((byte | 32) >= 97 && (byte | 32) <= 102);
