import { textAt, type Span } from './span.ts';

/** The fields to find: `true` for a value's place, an object to look inside one, or a list of one shape. */
export type Shape = { readonly [key: string]: true | Shape | readonly [Shape] };

/** What was found. Where a list was expected and something else stands, its place is given. */
export type Skimmed<S> = {
  [Key in keyof S]?: S[Key] extends true
    ? Span
    : S[Key] extends readonly [infer Item]
      ? Skimmed<Item>[] | Span
      : Skimmed<S[Key]>;
};

/** Asked after each checkpoint's value: whether the rest of the line can go unread. */
export type Enough<S> = (soFar: Skimmed<S>) => boolean;

type Field = { key: string; bytes: Uint8Array; inner: Fields | undefined; list: boolean; checkpoint: boolean };
/** Fields by the length of their key, which settles most comparisons. */
type Fields = Field[][];
type Found = Record<string, unknown>;

const [quote, comma, colon, backslash] = [0x22, 0x2c, 0x3a, 0x5c];
const [openList, closeList, openObject, closeObject] = [0x5b, 0x5d, 0x7b, 0x7d];
// Each step returns the offset after what it read, or one of these.
const [damaged, stopped] = [-1, -2];

/**
 * Makes a reader that finds a few fields of a JSON object by stepping over the bytes of everything else, in any order
 * of keys and with any white space. It returns undefined when the object is cut or its brackets do not match.
 */
export function createSkimmer<const S extends Shape>(
  shape: S,
  checkpoints: string[] = [],
): (bytes: Buffer, start: number, end: number, enough?: Enough<S>) => Skimmed<S> | undefined {
  const fields = compile(shape, checkpoints);
  return (bytes, start, end, enough) => {
    const root: Found = {};
    const first = skipSpace(bytes, start, end);
    if (first === end || bytes[first] !== openObject) return undefined;
    const at = readObject({ bytes, end, root, enough: enough as Walk['enough'] }, first, fields, root);
    const whole = at === stopped ? endsAsObject(bytes, end) : at >= 0 && skipSpace(bytes, at, end) === end;
    return whole ? (root as Skimmed<S>) : undefined;
  };
}

function compile(shape: Shape, checkpoints: string[]): Fields {
  const fields: Fields = Array.from({ length: 32 }, () => []);
  for (const [key, wanted] of Object.entries(shape)) {
    const list = Array.isArray(wanted);
    const inner = wanted === true ? undefined : compile(list ? wanted[0] : wanted, checkpoints);
    fields[key.length]!.push({ key, bytes: Buffer.from(key), inner, list, checkpoint: checkpoints.includes(key) });
  }
  return fields;
}

type Walk = { bytes: Buffer; end: number; root: Found; enough: ((soFar: Found) => boolean) | undefined };

function readObject(walk: Walk, start: number, fields: Fields, found: Found): number {
  const { bytes, end } = walk;
  let at = skipSpace(bytes, start + 1, end);
  if (at < end && bytes[at] === closeObject) return at + 1;
  while (at < end && bytes[at] === quote) {
    const keyStart = at + 1;
    for (at = keyStart; at < end && bytes[at] !== quote && bytes[at] !== backslash;) at++;
    let field: Field | undefined;
    if (bytes[at] === quote) field = findField(fields, bytes, keyStart, at++);
    else {
      at = skipString(bytes, keyStart - 1, end);
      if (at < 0) return damaged;
      const key = Buffer.from(textAt(bytes, { start: keyStart - 1, end: at }) ?? '');
      field = findField(fields, key, 0, key.length);
    }
    at = skipSpace(bytes, at, end);
    if (at >= end || bytes[at] !== colon) return damaged;
    at = skipSpace(bytes, at + 1, end);
    at = field ? readField(walk, at, field, found) : skipValue(bytes, at, end);
    if (at < 0) return at;
    at = skipSpace(bytes, at, end);
    if (at < end && bytes[at] === closeObject) return at + 1;
    if (bytes[at] !== comma) return damaged;
    at = skipSpace(bytes, at + 1, end);
  }
  return damaged;
}

function findField(fields: Fields, bytes: Buffer, start: number, end: number): Field | undefined {
  const length = end - start;
  if (length >= fields.length) return undefined;
  const candidates = fields[length]!;
  for (let index = 0; index < candidates.length; index++) {
    const key = candidates[index]!.bytes;
    let same = 0;
    while (same < length && key[same] === bytes[start + same]) same++;
    if (same === length) return candidates[index];
  }
  return undefined;
}

function readField(walk: Walk, start: number, field: Field, found: Found): number {
  const first = walk.bytes[start];
  if (field.inner && first === (field.list ? openList : openObject)) {
    if (field.list) return readList(walk, start, field.inner, (found[field.key] = []));
    return readObject(walk, start, field.inner, (found[field.key] = {}));
  }
  const end = skipValue(walk.bytes, start, walk.end);
  if (end < 0 || (field.inner && !field.list)) return end;
  found[field.key] = { start, end };
  return field.checkpoint && walk.enough?.(walk.root) ? stopped : end;
}

function readList(walk: Walk, start: number, fields: Fields, items: Found[]): number {
  const { bytes, end } = walk;
  let at = skipSpace(bytes, start + 1, end);
  while (at < end && bytes[at] !== closeList) {
    if (bytes[at] === openObject) {
      const item = {};
      items.push(item);
      at = readObject(walk, at, fields, item);
    } else at = skipValue(bytes, at, end);
    if (at < 0) return at;
    at = skipSpace(bytes, at, end);
    if (bytes[at] === comma) at = skipSpace(bytes, at + 1, end);
  }
  return at < end ? at + 1 : damaged;
}

function skipValue(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start];
  if (first === quote) return skipString(bytes, start, end);
  let at = start;
  if (first !== openObject && first !== openList) {
    while (at < end && bytes[at]! > 0x20 && bytes[at] !== comma && (bytes[at]! | 0x20) !== closeObject) at++;
    return at > start ? at : damaged;
  }
  for (let depth = 0; at >= 0 && at < end;) {
    if (bytes[at] === quote) at = skipString(bytes, at, end);
    else {
      // Square and curly brackets differ in one bit.
      const bracket = bytes[at++]! | 0x20;
      if (bracket === openObject) depth++;
      else if (bracket === closeObject && --depth === 0) return at;
    }
  }
  return damaged;
}

function skipString(bytes: Buffer, start: number, end: number): number {
  let at = start + 1;
  // A native search costs more to start than a short string costs to step through.
  for (const limit = Math.min(end, at + 48); at < limit; at++) {
    const byte = bytes[at];
    if (byte === quote) return at + 1;
    if (byte === backslash) at++;
  }
  for (; (at = bytes.indexOf(quote, at)) >= 0 && at < end; at++) {
    let before = at - 1;
    while (bytes[before] === backslash) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
  return damaged;
}

export function skipSpace(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at]! <= 0x20) at++;
  return at;
}

function endsAsObject(bytes: Buffer, end: number): boolean {
  let at = end - 1;
  while (bytes[at]! <= 0x20) at--;
  return bytes[at] === closeObject;
}
