import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from './host.ts';
import { writePrivate } from './write-private.ts';

export type CacheFile<Value> = { read(): Value | undefined; write(value: Value): void };

/**
 * A JSON file in the cache folder. A cache only saves time, so one that is damaged, of another `format` or impossible
 * to write counts as empty.
 */
export function cacheFile<Value>(host: Host, name: string, format: number): CacheFile<Value> {
  const file = join(host.dirs.cache, `${name}.json`);
  return {
    read() {
      try {
        const stored = JSON.parse(readFileSync(file, 'utf8')) as { format: number; value: Value };
        return stored.format === format ? stored.value : undefined;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        writePrivate(file, JSON.stringify({ format, value }), { durable: false });
      } catch {
        // A read-only home or a full disk must not stop a report.
      }
    },
  };
}
