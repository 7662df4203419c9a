import { readFileSync, statSync } from 'node:fs';
import { codeOf, McptareError } from '../error.ts';

/** Far above any real config, and far below what would exhaust memory. */
export const largestFile = 256 * 2 ** 20;

/** A file's UTF-8 text without its BOM, or undefined when there is no such file. */
export function readTextIfPresent(file: string): string | undefined {
  try {
    refuseEndless(file);
    return new TextDecoder().decode(readFileSync(file));
  } catch (cause) {
    if (cause instanceof McptareError) throw cause;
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

/** A checkout can hold a link to a device, which would never end. Sandboxes hide files behind the null device. */
function refuseEndless(file: string): void {
  const stats = statSync(file);
  const isDevice = stats.isBlockDevice() || (stats.isCharacterDevice() && stats.rdev !== statSync('/dev/null').rdev);
  if (!isDevice && stats.size <= largestFile) return;
  throw new McptareError('too-large', `${file} is ${isDevice ? 'a device, not a file' : 'larger than 256 MiB'}`, {
    hint: 'Check the path, and where it leads if it is a link.',
  });
}
