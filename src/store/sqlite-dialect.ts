import { closeSync, mkdirSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { SqliteDialect, type Dialect, type SqliteStatement } from 'kysely';
import type Libsql from 'libsql';
import { McptareError } from '../error.ts';

const maxStatements = 512;

export function sqliteDialect(file: string): Dialect {
  const Sqlite = loadSqlite();
  // SQLite gives its journal the mode of this file.
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, 'a', 0o600));
  const sqlite = new Sqlite(file);
  sqlite.exec('pragma busy_timeout = 3000; pragma journal_mode = wal; pragma synchronous = full');
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    if (statements.size >= maxStatements) statements.clear();
    // A transaction that reads first would fail at once, not wait, if another process wrote meanwhile.
    const statement = statements.get(sql) ?? sqlite.prepare(sql === 'begin' ? 'begin immediate' : sql);
    statements.set(sql, statement as SqliteStatement);
    return statement as SqliteStatement;
  };
  return new SqliteDialect({ database: { prepare, close: () => sqlite.close() } });
}

/** With `import`, Node 20 would crash after our message where the binary is missing. */
function loadSqlite(): typeof Libsql {
  try {
    return createRequire(import.meta.url)('libsql') as typeof Libsql;
  } catch (cause) {
    throw new McptareError('no-sqlite', "SQLite's binary is not installed, or does not run on this platform", {
      hint: 'Install mcptare again without --omit=optional, or give --database a postgres:// URL.',
      cause,
    });
  }
}
