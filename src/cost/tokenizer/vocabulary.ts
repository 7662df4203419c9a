import { createTrie, extend, follow, missing, root, type Trie } from './trie.ts';

/** One of ctok's vocabulary files. The pieces are the keys of the sections. */
export type VocabularyFile = { tokens: Record<string, Record<string, unknown>> };

export type Vocabulary = { pieces: Trie; bytePrefixes: Set<string> };

/** Markers take private-use characters, which never survive in the text itself. */
export const markers = { bow: '\uE000', eow: '\uE001', shift: '\uE002', caps: '\uE003' };

export function compileVocabulary({ tokens }: VocabularyFile): Vocabulary {
  const { bytes_fallback: bytePrefixes = {}, ...sections } = tokens;
  const listed = Object.values(sections).flatMap((section) => Object.keys(section));
  const endings = Object.keys(sections.contractions ?? {}).map((piece) => piece + markers.eow);
  // One long string is far quicker to rewrite and walk than thousands of short ones.
  let all = `${listed.concat(endings).join('\0')}\0`;
  for (const [name, marker] of Object.entries(markers)) all = all.replaceAll(`⟨${name}⟩`, marker);
  const pieces = createTrie(all.length);
  for (let index = 0, node = root; index < all.length; index++) {
    const code = all.charCodeAt(index);
    if (code === 0) pieces.values[node] = 1;
    node = code === 0 ? root : extend(pieces, node, code);
  }
  return { pieces, bytePrefixes: new Set(Object.keys(bytePrefixes)) };
}

/** The fewest pieces that cover a run with its markers. Pieces are short, so the time is linear in the run. */
export function fewestPieces({ pieces, bytePrefixes }: Vocabulary, run: string): number {
  // The cost of the rest of the run from each of the next positions, which wrap around.
  rest[run.length % reach] = 0;
  for (let start = run.length - 1; start >= 0; start--) {
    let best = Infinity;
    let node = follow(pieces, root, run.charCodeAt(start));
    if (!pieces.values[node]) {
      const point = run.codePointAt(start)!;
      best = byteCost(point, bytePrefixes) + rest[(start + (point > 0xffff ? 2 : 1)) % reach]!;
    }
    for (let end = start + 1; node !== missing; end++) {
      if (pieces.values[node]) best = Math.min(best, 1 + rest[end % reach]!);
      node = end < run.length ? follow(pieces, node, run.charCodeAt(end)) : missing;
    }
    rest[start % reach] = best;
  }
  return rest[0]!;
}

/** More than the longest piece. */
const reach = 1024;
const rest = new Int32Array(reach);

/** A character that no piece covers costs its UTF-8 bytes, a listed prefix of them counting as one. */
function byteCost(point: number, prefixes: Set<string>): number {
  const hex = Buffer.from(String.fromCodePoint(point)).toString('hex');
  const bytes = hex.length / 2;
  for (let length = bytes; length > 1; length--) {
    if (prefixes.has(hex.slice(0, length * 2))) return bytes - length + 1;
  }
  return bytes;
}
