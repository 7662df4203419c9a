import { visit, type JSONPath } from 'jsonc-parser';
import type { Origin, SetupFile } from '../setup.ts';

/** The deepest value that an origin names: `projects`, a key, a list and an item. */
const DEEPEST = 4;

const texts = new WeakMap<SetupFile, string>();
const lines = new WeakMap<SetupFile, Map<string, number>>();

export function rememberText(file: SetupFile, text: string): void {
  texts.set(file, text);
}

/** The place of a value in a file. Its line is found when first asked for, as `~/.claude.json` can be megabytes. */
export function originIn(file: SetupFile, ...path: JSONPath): Origin {
  if (!texts.has(file)) return { source: file.source };
  return {
    source: file.source,
    file: file.file,
    path,
    get line() {
      if (!lines.has(file)) lines.set(file, indexLines(texts.get(file)!));
      return lines.get(file)!.get(JSON.stringify(path));
    },
  };
}

function indexLines(text: string): Map<string, number> {
  const index = new Map<string, number>();
  const note = (line: number, path: JSONPath): boolean => {
    index.set(JSON.stringify(path), line + 1);
    return path.length < DEEPEST;
  };
  visit(text, {
    onObjectBegin: (_offset, _length, line, _column, path) => note(line, path()),
    onArrayBegin: (_offset, _length, line, _column, path) => note(line, path()),
    onLiteralValue: (_value, _offset, _length, line, _column, path) => void note(line, path()),
  });
  return index;
}
