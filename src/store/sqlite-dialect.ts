import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { SqliteDialect, type Dialect, type SqliteStatement } from 'kysely';
import Sqlite from 'libsql';

const maxStatements = 512;

export function sqliteDialect(file: string): Dialect {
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
