import { readdirSync, statSync, type Stats } from 'node:fs';
import { isJsonObject, type JsonObject } from '../../catalog/json.ts';
import { messageOf } from '../../error.ts';
import { jsonFault, parseLeniently } from '../../system/parse-json.ts';
import { readText } from '../../system/read-text.ts';
import type { SetupFile } from '../setup.ts';
import { rememberText } from './origin-in.ts';

/** Far above any real config, and far below what would exhaust memory. */
const LARGEST_FILE = 256 * 2 ** 20;

/** Reads config files as Claude Code does, and lists every one that was looked for. */
export type ConfigFiles = {
  list: SetupFile[];
  read(file: string, kind: SetupFile['kind'], source: SetupFile['source']): SetupFile;
  /** A file's text, or undefined when it is missing or cannot be read. */
  text(file: string): string | undefined;
};

/** `overrides` holds texts that stand in for what is on disk. */
export function configFiles(overrides: ReadonlyMap<string, string> = new Map()): ConfigFiles {
  const list: SetupFile[] = [];

  function load(file: string): { text?: string; fault?: string; modifiedAt?: number } {
    const override = overrides.get(file);
    if (override !== undefined) return { text: override.replace(/^\uFEFF/, '') };
    const stats = statOf(file);
    if (!stats) return {};
    // A checkout can hold a link to a device, which would never end.
    if (!stats.isFile()) return { fault: 'it is not a file' };
    if (stats.size > LARGEST_FILE) return { fault: 'it is larger than 256 MB' };
    try {
      return { text: readText(file), modifiedAt: stats.mtimeMs };
    } catch (error) {
      return { fault: messageOf(error) };
    }
  }

  return {
    list,
    text: (file) => load(file).text,
    read(file, kind, source) {
      const { text, fault, modifiedAt } = load(file);
      const entry: SetupFile = { file, kind, source, state: 'missing', modifiedAt };
      if (fault) Object.assign(entry, { state: 'void', fault: { message: fault } });
      if (text !== undefined) Object.assign(entry, parseConfig(text));
      if (text !== undefined) rememberText(entry, text);
      list.push(entry);
      return entry;
    },
  };
}

export function parseConfig(text: string): Pick<SetupFile, 'state' | 'fault' | 'content'> {
  if (text.trim() === '') return { state: 'read' };
  try {
    const content: unknown = JSON.parse(text);
    if (isJsonObject(content)) return { state: 'read', content };
    return { state: 'void', fault: { message: 'it is not a JSON object', line: 1, column: 1 } };
  } catch {
    const meant = parseLeniently(text);
    return { state: 'void', fault: jsonFault(text), content: isJsonObject(meant) ? meant : undefined };
  }
}

/** What Claude Code takes from a file: nothing, unless it could read it. */
export function contentOf(file: SetupFile): JsonObject {
  return (file.state === 'read' && file.content) || {};
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The sorted names in a folder; none when it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
