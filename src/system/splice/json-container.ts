import { createScanner } from 'jsonc-parser';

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
    for (let depth = nesting(token); depth > 0;) depth += nesting(next());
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

function nesting(token: string): number {
  if (token === '{' || token === '[') return 1;
  return closes(token) ? -1 : 0;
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
