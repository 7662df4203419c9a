import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sumRuns } from './runs.ts';
import { countRun, createTokenizer } from './tokenizer.ts';
import { compileVocabulary, fewestPieces } from './vocabulary.ts';

const section = (...pieces) => Object.fromEntries(pieces.map((piece) => [piece, {}]));
const vocabulary = compileVocabulary({
  tokens: {
    markers: section('⟨bow⟩', '⟨eow⟩', '⟨shift⟩', '⟨caps⟩'),
    word_pieces: section('⟨bow⟩ab', '⟨bow⟩a', 'bcd⟨eow⟩', '⟨bow⟩it⟨eow⟩', '⟨bow⟩tare⟨eow⟩', ',⟨eow⟩'),
    contractions: section("'s"),
    bytes_fallback: section('f09f98'),
  },
});

it.each([
  ['abcd', 2, 'the fewest pieces, not the longest first'],
  ['it, it it', 4, 'no single space between markers'],
  ['it  it', 4, 'both of two spaces'],
  ['Tare TARE', 4, 'a marker for case'],
  ['it’s', 2, 'a contraction with a curly quote'],
  ['i\u0007t\u00A0it\r', 2, 'no control characters'],
  ['😀日', 5, 'bytes for unknown characters'],
])('counts %j as %i: %s', (text, tokens) => {
  expect(createTokenizer(vocabulary, 'old')(text)).toBe(tokens);
});

it('counts any text alike with and without its memory', () => {
  const count = createTokenizer(vocabulary, 'old');
  const part = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.constantFrom(' ', "'", 's', 'it', '\uD83D', '\n'),
  );
  fc.assert(
    fc.property(fc.array(part, { size: 'large' }), (parts) => {
      const text = parts.join('');
      expect(count(text)).toBe(sumRuns(text, 'old', countRun(vocabulary, 'old')));
    }),
  );
});

it('finds the fewest pieces that trying every cut finds', () => {
  const word = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', 'é'), minLength: 1, maxLength });
  fc.assert(
    fc.property(fc.array(word(4)), word(10), (pieces, run) => {
      const fewest = (rest) => {
        if (rest === '') return 0;
        const cuts = pieces
          .filter((piece) => rest.startsWith(piece))
          .map((piece) => 1 + fewest(rest.slice(piece.length)));
        return Math.min(Buffer.byteLength(rest[0]) + fewest(rest.slice(1)), ...cuts);
      };
      expect(fewestPieces(compileVocabulary({ tokens: { pieces: section(...pieces) } }), run)).toBe(fewest(run));
    }),
  );
});

it('stays right when its memory fills up', () => {
  const words = Array.from(
    { length: 60_000 },
    (_, index) => `${index.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}tail`,
  );
  const text = words.join(' ');
  expect(createTokenizer(vocabulary, 'new')(text)).toBe(sumRuns(text, 'new', countRun(vocabulary, 'new')));
});
