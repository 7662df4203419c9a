import { existsSync, statSync, writeFileSync } from 'node:fs';
import { codeOf, McptareError } from '../error.ts';
import { readText } from '../system/read-text.ts';
import { notify } from './output.ts';

/** Writes the file of `--html`. It replaces a page, but nothing else: `--html a.json b.json` is an easy slip. */
export function writePage(file: string, page: string): void {
  const old = existsSync(file) ? statSync(file) : undefined;
  if (old?.isFile() && old.size > 0 && !/\.html?$/i.test(file) && !readText(file).startsWith('<!doctype html>')) {
    throw new McptareError('not-a-page', `${file} exists and is not a page, so it was left as it is`, {
      hint: 'Give --html the name of the page to write, such as report.html.',
    });
  }
  try {
    writeFileSync(file, `${page}\n`);
  } catch (cause) {
    throw new McptareError('unwritable-file', `Cannot write ${file} (${codeOf(cause)})`, {
      hint: 'Give --html a file in a folder that exists, has room, and that you may write to.',
      cause,
    });
  }
  notify(`Wrote ${file}`);
}
