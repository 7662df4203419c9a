import { normalForm } from '../../catalog/normal-form.ts';
import type { TokenizerFamily } from '../model.ts';

/** The kinds of run. No piece of the vocabulary spans two runs. */
export const letters = 1;
export const spaces = 2;
const symbols = 3;
export const digits = 4;
const otherDigits = 5;
/** Han, Hangul and everything outside the Basic Multilingual Plane. */
export const unmarked = 6;

/** Bits that say which markers a run takes. */
export const opens = 1;
export const closes = 2;

export type Run = (text: string, start: number, end: number, kind: number, marks: number) => number;

const space = 0x20;
const apostrophe = 0x27;
const contraction = /(?:s|t|d|m|ll|re|ve)/y;

/** Normalises text, splits it into runs, and adds up what `measure` says of each. */
export function sumRuns(raw: string, family: TokenizerFamily, measure: Run): number {
  const text = normalise(raw, family);
  let total = 0;
  let previous = 0;
  let closed = false;
  let start = 0;
  let next = kindAt(text, 0);
  while (next !== 0) {
    let kind = next;
    let end = start + 1;
    while ((next = kindAt(text, end)) === kind) end++;
    let marks = kind === letters ? opens | closes : 0;
    if (kind === spaces) {
      // The markers on both sides stand for a single space.
      if (closed && end === start + 1 && text.charCodeAt(start) === space && opensAfterSpace(text, end, next)) {
        previous = kind;
        start = end;
        continue;
      }
    } else if (kind === symbols || kind === otherDigits) {
      const wordEnd = contractionEnd(text, start, end);
      if (wordEnd) {
        kind = letters;
        end = wordEnd;
        marks = closes;
        next = kindAt(text, end);
      } else {
        if (previous === spaces && text.charCodeAt(start - 1) === space && opensAfterSpace(text, start, kind))
          marks |= opens;
        if (next === spaces && isSingleSpace(text, end)) marks |= closes;
      }
    }
    total += measure(text, start, end, kind, marks);
    closed = (marks & closes) !== 0;
    previous = kind;
    start = end;
  }
  return total;
}

function isSingleSpace(text: string, at: number): boolean {
  return text.charCodeAt(at) === space && (at + 1 === text.length || text.charCodeAt(at + 1) !== space);
}

function opensAfterSpace(text: string, start: number, kind: number): boolean {
  if (kind !== symbols) return kind === letters || kind === otherDigits;
  return text.charCodeAt(start) !== apostrophe || kindAt(text, start + 1) !== letters;
}

/** Where `'s` and its like end, when the run is their lone apostrophe; otherwise 0. */
function contractionEnd(text: string, start: number, end: number): number {
  if (end !== start + 1 || text.charCodeAt(start) !== apostrophe) return 0;
  contraction.lastIndex = end;
  return contraction.test(text) && kindAt(text, contraction.lastIndex) !== letters ? contraction.lastIndex : 0;
}

const kinds = new Uint8Array(0x10000);

function kindAt(text: string, index: number): number {
  if (index >= text.length) return 0;
  const code = text.charCodeAt(index);
  return kinds[code] || (kinds[code] = classify(String.fromCharCode(code)));
}

function classify(unit: string): number {
  if (/[\p{Surrogate}\p{Script=Han}\p{Script=Hangul}]/u.test(unit)) return unmarked;
  if (/\p{Alphabetic}/u.test(unit)) return letters;
  if (/[0-9]/.test(unit)) return digits;
  if (/\p{Nd}/u.test(unit)) return otherDigits;
  return /[ \t\n\u3000]/.test(unit) ? spaces : symbols;
}

function normalise(text: string, family: TokenizerFamily): string {
  if (!/[^\t\n -~]/.test(text)) return text;
  const normal = normalForm(text, 'NFC')
    .replace(/[^\t\n -~\u00A0-\uDFFF\uF900-\uFFFF]/g, '')
    .replace(/[\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F]/g, ' ');
  return family === 'old' ? normal.replace(/[‘’]/g, "'").replace(/[“”]/g, '"') : normal;
}
