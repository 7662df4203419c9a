/** The line end that a text uses. */
export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** The offset at which the spaces and tabs before `offset` begin. */
export function blankBefore(text: string, offset: number): number {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start;
}

export function startsLine(text: string, offset: number): boolean {
  return /[\r\n]/.test(text.charAt(blankBefore(text, offset) - 1));
}

/** The indentation of the line that holds `offset`. */
export function indentAt(text: string, offset: number): string {
  let start = offset + 1;
  while (start > 0 && text[start - 1] !== '\n' && text[start - 1] !== '\r') start--;
  return matchAt(/[ \t]*/y, text, start);
}

/** What a sticky pattern matches at `offset`, or nothing. */
export function matchAt(pattern: RegExp, text: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? '';
}
