import {
  backslash,
  closeObject,
  comma,
  damaged,
  openList,
  openObject,
  quote,
  skipSpace,
  skipString,
  skipValue,
} from './skip-json.ts';
import { textAt, type Span } from './span.ts';

/** The fields to find: `true` for a value's place, an object to look inside one, or a list of one shape. */
export type Shape = { readonly [key: string]: true | Shape | readonly [Shape] };

/** The place of each field, and of the `whole` once it has been read to its end. */
export type Skimmed<S> = { readonly whole: Span } & {
  readonly [Key in keyof S]: S[Key] extends true
    ? Span
    : S[Key] extends readonly [infer Item]
      ? List<Skimmed<Item>>
      : Skimmed<S[Key]>;
};

/** A list's place, or that of whatever stands there instead. Take its objects with `itemsOf`. */
export type List<Item> = Span & { readonly count: number; readonly pool: Item[] };

export const itemsOf = <Item>(list: List<Item>): Item[] => list.pool.slice(0, list.count);

export type Skimmer<S> = {
  /** What the last line held. Each line fills the same objects, so that reading one allocates nothing. */
  found: Skimmed<S>;
  /** False when the object is cut or its brackets do not match. `enough` is asked after each checkpoint's value. */
  skim(bytes: Buffer, start: number, end: number, enough?: () => boolean): boolean;
};

/** One key of a shape. `inner` holds the keys inside it by their length, which settles most comparisons. */
type Key = {
  name: string;
  text: Buffer;
  index: number;
  checkpoint: boolean;
  list: boolean;
  keys: Key[];
  inner: Key[][];
};
type Slot = { start: number; end: number; count: number; pool: unknown[]; children: Slot[] };
type Walk = { bytes: Buffer; end: number; enough: () => boolean; filled: Slot[]; fills: number };

const colon = 0x3a;
const closeList = 0x5d;
const stopped = -2;
/** A line with more wanted values than this counts as damaged. */
export const maxFills = 100_000;
const never = (): boolean => false;

/** Finds a few fields of a JSON object by stepping over the bytes of all else, in any order and with any white space. */
export function createSkimmer<const S extends Shape>(shape: S, checkpoints: string[]): Skimmer<S> {
  const key = compile('', 0, shape, checkpoints);
  const root = slotFor(key.keys);
  const walk: Walk = { bytes: Buffer.alloc(0), end: 0, enough: never, filled: [root], fills: 0 };
  return {
    found: viewOf(key, root) as Skimmed<S>,
    skim(bytes, start, end, enough = never) {
      while (walk.fills > 0) {
        const slot = walk.filled[--walk.fills]!;
        slot.end = slot.count = 0;
      }
      walk.bytes = bytes;
      walk.end = end;
      walk.enough = enough;
      const first = skipSpace(bytes, start, end);
      const at = first < end && bytes[first] === openObject ? readObject(walk, first, key, root) : damaged;
      if (at !== stopped) return at >= 0 && skipSpace(bytes, at, end) === end;
      let last = end - 1;
      while (bytes[last]! <= 0x20) last--;
      return bytes[last] === closeObject;
    },
  };
}

function compile(name: string, index: number, wanted: Shape[string], checkpoints: string[]): Key {
  const list = Array.isArray(wanted);
  const keys = Object.entries<Shape[string]>(list ? wanted[0] : wanted).map(([each, shape], position) =>
    compile(each, position, shape, checkpoints),
  );
  const inner: Key[][] = [];
  for (const key of keys) {
    while (inner.length <= key.text.length) inner.push([]);
    inner[key.text.length]!.push(key);
  }
  return { name, text: Buffer.from(name), index, checkpoint: checkpoints.includes(name), list, keys, inner };
}

function slotFor(keys: Key[]): Slot {
  return { start: 0, end: 0, count: 0, pool: [], children: keys.map((key) => slotFor(key.list ? [] : key.keys)) };
}

function viewOf({ keys }: Key, slot: Slot): unknown {
  const { children } = slot;
  const field = (key: Key): unknown =>
    key.list || key.keys.length === 0 ? children[key.index] : viewOf(key, children[key.index]!);
  return Object.fromEntries([['whole', slot], ...keys.map((key) => [key.name, field(key)])]);
}

function readObject(walk: Walk, start: number, parent: Key, slot: Slot): number {
  const { bytes, end } = walk;
  let at = skipSpace(bytes, start + 1, end);
  if (at < end && bytes[at] === closeObject) return at + 1;
  while (at < end && bytes[at] === quote) {
    const keyStart = ++at;
    while (at < end && bytes[at] !== quote && bytes[at] !== backslash) at++;
    let key: Key | undefined;
    if (bytes[at] === quote) key = findKey(parent, bytes, keyStart, at++);
    else {
      at = skipString(bytes, keyStart - 1, end);
      if (at < 0) return damaged;
      const name = textAt(bytes, { start: keyStart - 1, end: at });
      key = parent.keys.find((each) => each.name === name);
    }
    if (bytes[at] !== colon) at = skipSpace(bytes, at, end);
    if (at >= end || bytes[at] !== colon) return damaged;
    at = skipSpace(bytes, at + 1, end);
    at = key ? readField(walk, at, key, slot.children[key.index]!) : skipValue(bytes, at, end);
    if (at < 0) return at;
    if (bytes[at] !== comma) at = skipSpace(bytes, at, end);
    if (at >= end || bytes[at] !== comma) return at < end && bytes[at] === closeObject ? at + 1 : damaged;
    at = skipSpace(bytes, at + 1, end);
  }
  return damaged;
}

function findKey({ inner }: Key, bytes: Buffer, start: number, end: number): Key | undefined {
  const length = end - start;
  if (length >= inner.length) return undefined;
  const candidates = inner[length]!;
  for (let index = 0; index < candidates.length; index++) {
    const { text } = candidates[index]!;
    let same = 0;
    while (same < length && text[same] === bytes[start + same]) same++;
    if (same === length) return candidates[index];
  }
  return undefined;
}

function readField(walk: Walk, start: number, key: Key, slot: Slot): number {
  const first = walk.bytes[start];
  if (walk.fills >= maxFills) return damaged;
  walk.filled[walk.fills++] = slot;
  let end: number;
  if (key.list && first === openList) end = readList(walk, start, key, slot);
  else if (!key.list && key.keys.length > 0 && first === openObject) end = readObject(walk, start, key, slot);
  else end = skipValue(walk.bytes, start, walk.end);
  if (end < 0) return end;
  slot.start = start;
  slot.end = end;
  return key.checkpoint && walk.enough() ? stopped : end;
}

function readList(walk: Walk, start: number, key: Key, slot: Slot): number {
  const { bytes, end } = walk;
  let at = skipSpace(bytes, start + 1, end);
  while (at < end && bytes[at] !== closeList) {
    if (bytes[at] === openObject) {
      if (walk.fills >= maxFills) return damaged;
      if (slot.count === slot.children.length) addItem(key, slot);
      at = readObject(walk, at, key, (walk.filled[walk.fills++] = slot.children[slot.count++]!));
    } else at = skipValue(bytes, at, end);
    if (at < 0) return at;
    at = skipSpace(bytes, at, end);
    if (bytes[at] === comma) at = skipSpace(bytes, at + 1, end);
  }
  return at < end ? at + 1 : damaged;
}

function addItem(key: Key, list: Slot): void {
  const item = slotFor(key.keys);
  list.children.push(item);
  list.pool.push(viewOf(key, item));
}
