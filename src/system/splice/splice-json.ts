import { parse, stripComments } from 'jsonc-parser';
import { sameJson } from '../../catalog/json.ts';
import type { ValueOperation } from '../edit.ts';
import { commentsIn, containerAt, type Container, type Item } from './json-container.ts';
import { blankBefore, indentAt, lineEndOf, matchAt, splice, startsLine } from './layout.ts';

/** The objects above the last edit, by their offsets, so that edits to many of one object's members scan it only once. */
export type Trail = Map<number, Container>;

/**
 * Carries out an operation on JSON text, in the style of the lines around it, and keeps every other byte. The caller
 * has checked that the text parses and that the operation fits and changes something.
 */
export function spliceJson(text: string, operation: ValueOperation, trail: Trail): string {
  const visited: [from: number, container: Container][] = [];
  const result = spliceWithin(text, operation, (from) => {
    const container = trail.get(from) ?? containerAt(text, from);
    visited.push([from, container]);
    return container;
  });
  trail.clear();
  // All that changed lies in the last of them.
  const [changedAt = 0] = visited.pop() ?? [];
  const moved = (offset: number): number => (offset > changedAt ? offset + result.length - text.length : offset);
  for (const [from, { open, close, items }] of visited) {
    for (const item of items) {
      [item.start, item.valueStart, item.end] = [moved(item.start), moved(item.valueStart), moved(item.end)];
      item.comma &&= moved(item.comma);
    }
    trail.set(from, { open, close: moved(close), items });
  }
  return result;
}

function spliceWithin(text: string, operation: ValueOperation, enter: (from: number) => Container): string {
  const { path } = operation;
  let container = enter(0);
  for (const [depth, key] of path.entries()) {
    const isTarget = depth === path.length - 1;
    // Of duplicate keys the last one counts, and removing only that one would uncover the others.
    if (isTarget && operation.op === 'unset') return removeItems(text, container, (item) => item.key === key);
    const item = container.items.findLast((candidate) => candidate.key === key);
    if (operation.op === 'set' || operation.op === 'add') {
      const leaf = operation.op === 'add' ? [operation.value] : operation.value;
      const value = path.slice(depth + 1).reduceRight((inner, name) => ({ [name]: inner }), leaf);
      if (!item) return insertItem(text, container, key, value);
      if ((isTarget && operation.op === 'set') || text.startsWith('null', item.valueStart)) {
        const indent = startsLine(text, item.start) ? indentAt(text, item.start) : undefined;
        return splice(text, item.valueStart, item.end, render(text, value, indent));
      }
    }
    if (!item) return text;
    container = enter(item.valueStart);
  }
  if (operation.op === 'add') return insertItem(text, container, undefined, operation.value);
  const dropped = 'value' in operation ? operation.value : undefined;
  return removeItems(text, container, (item) => sameJson(parse(text.slice(item.valueStart, item.end)), dropped));
}

/** A value on one line, or on several when it has an indent. */
function render(text: string, value: unknown, indent: string | undefined): string {
  if (indent === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

function indentUnitOf(text: string): string {
  return /[\r\n]([ \t]{1,8})"/.exec(text)?.[1] ?? '  ';
}

function insertItem(text: string, container: Container, key: string | undefined, value: unknown): string {
  const { open, close, items } = container;
  const gap = /":\s/.test(text) || !text.includes('":') ? ' ' : '';
  const label = key === undefined ? '' : `${JSON.stringify(key)}:${gap}`;
  const inline = label + render(text, value, undefined);
  const onOwnLine = (indent: string): string => lineEndOf(text) + indent + label + render(text, value, indent);
  const last = items.at(-1);
  if (!last) {
    const fitsOneLine = !/[\r\n]/.test(text.trim()) && text.includes('"');
    if (fitsOneLine) return splice(text, open + 1, open + 1, inline);
    const indent = indentAt(text, open);
    const closing = /[\r\n]/.test(text.slice(open, close)) ? '' : lineEndOf(text) + indent;
    return splice(text, open + 1, open + 1, onOwnLine(indent + indentUnitOf(text)) + closing);
  }
  if (!startsLine(text, last.start)) return splice(text, last.end, last.end, `,${gap}${inline}`);
  // A comment at the end of a line stays with the item that it describes.
  const afterLast = last.comma === undefined ? last.end : last.comma + 1;
  const at = afterLast + matchAt(/(?:[ \t]*\/\*[^\r\n]*?\*\/)*(?:[ \t]*\/\/[^\r\n]*)?/y, text, afterLast).length;
  const line = onOwnLine(indentAt(text, last.start));
  if (last.comma !== undefined) return splice(text, at, at, `${line},`);
  return splice(splice(text, at, at, line), last.end, last.end, ',');
}

function removeItems(text: string, container: Container, matches: (item: Item) => boolean): string {
  const indexes = container.items.flatMap((item, index) => (matches(item) ? [index] : []));
  return indexes.reduceRight((rest, index) => removeItem(rest, containerAt(rest, container.open), index), text);
}

function removeItem(text: string, { open, close, items }: Container, index: number): string {
  const item = items[index];
  if (!item) return text;
  const comments = commentsIn(text.slice(item.start, item.end));
  if (comments.length > 0) {
    // The comments move in front of the item, where its removal leaves them alone.
    const hoisted = comments.map((comment) => comment + lineEndOf(text) + indentAt(text, item.start)).join('');
    const bare = splice(text, item.start, item.end, hoisted + stripComments(text.slice(item.start, item.end)));
    return removeItem(bare, containerAt(bare, open), index);
  }
  const around = text.slice(open + 1, item.start) + text.slice(item.end, close);
  if (/^[\s,]*$/.test(around)) return splice(text, open + 1, close);
  if (item.comma !== undefined) return cut(splice(text, item.comma, item.comma + 1), item, index === 0);
  const comma = items[index - 1]?.comma;
  const rest = cut(text, item, false);
  return comma === undefined ? rest : splice(rest, comma, comma + 1);
}

/** Cuts an item out, with its line if it has one to itself, and otherwise with the spaces on one side. */
function cut(text: string, { start, end }: Item, isFirst: boolean): string {
  const before = blankBefore(text, start);
  const after = end + matchAt(/[ \t]*/y, text, end).length;
  if (!startsLine(text, start)) return isFirst ? splice(text, start, after) : splice(text, before, end);
  const lineEnd = matchAt(/\r\n|\n|\r/y, text, after);
  return lineEnd ? splice(text, before, after + lineEnd.length) : splice(text, start, after);
}
