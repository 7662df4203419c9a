import { existsSync, statSync, writeFileSync } from 'node:fs';
import { codeOf, McptareError } from '../error.ts';
import { readText } from '../system/read-text.ts';

/** The text that writing to `file` would destroy. A pipe or a device has none, and reading one may never end. */
export function textToLose(file: string): string {
  return existsSync(file) && statSync(file).isFile() ? readText(file) : '';
}

/** Writes the file that the user named with `option`. */
export function writeOutput(file: string, text: string, option: string): void {
  try {
    writeFileSync(file, text);
  } catch (cause) {
    throw new McptareError('unwritable-file', `Cannot write ${file} (${codeOf(cause)})`, {
      hint: `Give ${option} a file in a folder that exists, has room, and that you may write to.`,
      cause,
    });
  }
}
