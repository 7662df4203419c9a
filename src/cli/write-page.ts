import { McptareError } from '../error.ts';
import { textToLose, writeOutput } from './output-file.ts';
import { notify } from './output.ts';

/** Writes the file of `--html`. It replaces a page, but nothing else: `--html a.json b.json` is an easy slip. */
export function writePage(file: string, page: string): void {
  const old = /\.html?$/i.test(file) ? '' : textToLose(file);
  if (old && !old.startsWith('<!doctype html>')) {
    throw new McptareError('not-a-page', `${file} exists and is not a page, so it was left as it is`, {
      hint: 'Give --html the name of the page to write, such as report.html.',
    });
  }
  writeOutput(file, `${page}\n`, '--html');
  notify(`Wrote ${file}`);
}
