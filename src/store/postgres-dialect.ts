import { PostgresDialect, type Dialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';

const { INT8, NUMERIC } = pg.types.builtins;

export function postgresDialect(url: string, queryTimeoutMs?: number): Dialect {
  const types = new pg.TypeOverrides();
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'mcptare',
    max: 5,
    connectionTimeoutMillis: 5000,
    query_timeout: queryTimeoutMs,
    keepAlive: true,
    types,
  });
  // A lost connection fails the query that uses it, and that is where it is reported.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  const connect = async (): Promise<PostgresPoolClient> => {
    const client = await pool.connect();
    let failed = false;
    const query = (sql: string, values: unknown[]) =>
      client.query(sql, values).catch((error: unknown) => {
        failed = true;
        throw error;
      });
    // A connection whose query timed out would hold up the next one too.
    return { query, release: () => client.release(failed) } as unknown as PostgresPoolClient;
  };
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
