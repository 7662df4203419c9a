import { readFileSync } from 'node:fs';
import { codeOf, McptareError } from '../error.ts';

/** A file's UTF-8 text without its BOM, or undefined when there is no such file. */
export function readTextIfPresent(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (cause) {
    const code = codeOf(cause);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new McptareError('unreadable-file', `Cannot read ${file} (${code})`, {
      hint: 'Check that it is a file and that you may read it.',
      cause,
    });
  }
}

export function readText(file: string): string {
  const text = readTextIfPresent(file);
  if (text === undefined)
    throw new McptareError('missing-file', `There is no file ${file}`, { hint: 'Check the path.' });
  return text;
}
