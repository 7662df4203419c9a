import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { McptareError } from '../error.ts';

export type Position = { line: number; column: number };

export function positionAt(text: string, offset: number): Position {
  const before = text.slice(0, offset);
  return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
}

/**
 * Parses JSON; `lenient` also takes comments and trailing commas. The error names the line and column and quotes
 * nothing, because config files hold secrets.
 */
export function parseJson(text: string, file: string, { lenient = false } = {}): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { disallowComments: !lenient, allowTrailingComma: lenient });
    const [first] = errors;
    if (!first) return value;
    const { line, column } = positionAt(text, first.offset);
    throw new McptareError('invalid-json', `${file}:${line}:${column} is not valid JSON: ${faultAt(text, first)}`, {
      hint: 'Correct the file and run the command again.',
    });
  }
}

function faultAt(text: string, { error, offset }: ParseError): string {
  const name = printParseErrorCode(error);
  if (text.trim() === '') return 'the file is empty';
  if (text.includes('\0')) return 'it is not saved as UTF-8';
  if (name === 'InvalidCommentToken') return 'it has a comment';
  if (/^[\]}]/.test(text.slice(offset)) && text.slice(0, offset).trimEnd().endsWith(','))
    return 'it has a trailing comma';
  return name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}
