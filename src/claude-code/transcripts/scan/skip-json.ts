// Each of these returns the offset after what it stepped over, or `damaged`.
export const damaged = -1;

export const quote = 0x22;
export const comma = 0x2c;
export const backslash = 0x5c;
export const openList = 0x5b;
export const openObject = 0x7b;
export const closeObject = 0x7d;

export function skipSpace(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && bytes[at]! <= 0x20) at++;
  return at;
}

export function skipValue(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start]!;
  if (first === quote) return skipString(bytes, start, end);
  let at = start;
  // Square and curly brackets differ in one bit.
  if ((first | 0x20) !== openObject) {
    while (at < end && bytes[at] !== comma && (bytes[at]! | 0x20) !== closeObject && bytes[at]! > 0x20) at++;
    return at > start ? at : damaged;
  }
  for (let depth = 0; at >= 0 && at < end;) {
    if (bytes[at] === quote) at = skipString(bytes, at, end);
    else {
      const bracket = bytes[at++]! | 0x20;
      if (bracket === openObject) depth++;
      else if (bracket === closeObject && --depth === 0) return at;
    }
  }
  return damaged;
}

export function skipString(bytes: Buffer, start: number, end: number): number {
  for (let at = start + 1; ; at++) {
    // A native search costs more to start than a short stretch costs to step through.
    const limit = Math.min(end, at + 64);
    while (at < limit && bytes[at] !== quote) at++;
    if (at === limit) at = bytes.indexOf(quote, at);
    if (at < 0 || at >= end) return damaged;
    let before = at - 1;
    while (bytes[before] === backslash) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
}
