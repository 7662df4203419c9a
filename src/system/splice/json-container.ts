import { createScanner } from 'jsonc-parser';
import { endOfString } from '../../catalog/json-nesting.ts';

/** A member of an object, or an item of a list, by its offsets in the text. */
export type Item = { key?: string; start: number; valueStart: number; end: number; comma?: number };

/** An object or list, with the offsets of its brackets. */
export type Container = { open: number; close: number; items: Item[] };

/** Finds the items of the first object or list at or after `from`, in text that is known to parse. */
export function containerAt(text: string, from: number): Container {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  const next = (): string => {
    scanner.scan();
    return text.charAt(scanner.getTokenOffset());
  };
  const isObject = next() === '{';
  const open = scanner.getTokenOffset();
  const items: Item[] = [];
  let token = next();
  while (!closes(token)) {
    const start = scanner.getTokenOffset();
    const key = isObject ? scanner.getTokenValue() : undefined;
    if (isObject) {
      next();
      token = next();
    }
    const valueStart = scanner.getTokenOffset();
    if (token === '{' || token === '[') scanner.setPosition(endOfContainer(text, valueStart));
    const item: Item = { key, start, valueStart, end: scanner.getPosition() };
    token = next();
    if (token === ',') {
      item.comma = scanner.getTokenOffset();
      token = next();
    }
    items.push(item);
  }
  return { open, close: scanner.getTokenOffset(), items };
}

function closes(token: string): boolean {
  return token === '}' || token === ']' || token === '';
}

/** It jumps from bracket to bracket, since the scanner would decode every string of a file that can be megabytes. */
function endOfContainer(text: string, open: number): number {
  const marks = /["[\]{}]|\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)/g;
  marks.lastIndex = open;
  for (let depth = 0, mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0] === '"') marks.lastIndex = endOfString(text, mark.index) + 1;
    else if (mark[0] === '{' || mark[0] === '[') depth++;
    else if (closes(mark[0]) && --depth === 0) return marks.lastIndex;
  }
  return text.length;
}

export function commentsIn(text: string): string[] {
  const scanner = createScanner(text);
  const comments: string[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const start = scanner.getTokenOffset();
    if (text[start] === '/') comments.push(text.slice(start, scanner.getPosition()));
  }
  return comments;
}
