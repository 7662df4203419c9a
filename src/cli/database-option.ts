import { Option } from 'commander';
import type { StoreOptions } from '../store/open-store.ts';
import type { Database } from '../store/tables.ts';
import type { Host } from '../system/host.ts';

export function databaseOption(): Option {
  return new Option(
    '--database <url>',
    "the team gateway's postgres:// URL or SQLite file (default: MCPTARE_DATABASE, or a file in the state folder)",
  );
}

export async function withStore<Result>(
  host: Host,
  options: StoreOptions,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await (await import('../store/open-store.ts')).openStore(host, options);
  try {
    return await work(database);
  } finally {
    await database.destroy();
  }
}
