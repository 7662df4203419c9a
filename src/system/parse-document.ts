import { stripComments } from 'jsonc-parser';
import type { Syntax } from './edit.ts';
import { parseJson } from './parse-json.ts';
import { parseToml } from './parse-toml.ts';

/** Parses a config file. One that holds nothing yet is an empty object. */
export function parseDocument(text: string, file: string, syntax: Syntax): unknown {
  if (syntax === 'toml') return parseToml(text, file);
  return isBlank(text, syntax) ? {} : parseJson(text, file, { lenient: syntax === 'jsonc' });
}

export function isBlank(text: string, syntax: Syntax): boolean {
  if (/^\s*\{/.test(text)) return false;
  return (syntax === 'jsonc' ? stripComments(text) : text).trim() === '';
}
