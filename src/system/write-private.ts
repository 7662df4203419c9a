import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile } from './replace-file.ts';

/** Atomically writes one of mcptare's own files, for the user's eyes only. A user's files go through `changes/`. */
export function writePrivate(file: string, data: string | Uint8Array, { durable = true } = {}): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, data, { temporary: `${file}.${Math.random().toString(36).slice(2)}.tmp`, durable });
}
