import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKeeping, writeKeeping } from './long-strings.ts';

const long = fc.string({ unit: 'binary', minLength: 1, maxLength: 8 }).map((text) => `${text}"\\\n`.repeat(2000));
const documents = fc
  .dictionary(
    fc.oneof(fc.string(), long),
    fc.oneof(long, fc.jsonValue(), fc.array(fc.oneof(long, fc.record({ text: long })), { maxLength: 2 })),
    { maxKeys: 3 },
  )
  .map((value) => JSON.stringify(value));

const attempt = (parse) => {
  try {
    return JSON.stringify(parse());
  } catch {
    return 'refused';
  }
};

test('reads and writes what JSON.parse and JSON.stringify do', () => {
  fc.assert(
    fc.property(documents, (json) => {
      const value = parseKeeping(Buffer.from(json));
      expect(String(writeKeeping(value))).toBe(json);
      expect(JSON.stringify(value)).toBe(json);
    }),
  );
});

test('refuses just what JSON.parse refuses, when a byte is damaged', () => {
  const damage = fc.constantFrom(...Buffer.from('"\\u:{\t '), 0xff, 0xc3);
  fc.assert(
    fc.property(documents, fc.nat(), damage, (json, at, byte) => {
      const bytes = Buffer.from(json);
      bytes[at % bytes.length] = byte;
      expect(attempt(() => JSON.parse(String(writeKeeping(parseKeeping(bytes)))))).toBe(
        attempt(() => JSON.parse(String(bytes))),
      );
    }),
    { numRuns: 100 },
  );
});

test('writes a string that was replaced, not the one that came', () => {
  const value = parseKeeping(Buffer.from(JSON.stringify({ text: 'x'.repeat(10_000) })));
  expect(writeKeeping(value)).toBeInstanceOf(Buffer);
  value.text = 'short';
  expect(writeKeeping(value)).toBe('{"text":"short"}');
});
