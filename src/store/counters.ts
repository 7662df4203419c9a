import { sql } from 'kysely';
import type { Database, Tables } from './tables.ts';

export type Tally = Tables['mcptare_counters'];

/** Adds to distinct counters in one atomic step, and gives their totals. One whose time is up starts again. */
export function addToCounters(database: Database, additions: Tally[], now: number): Promise<Tally[]> {
  const ifLapsed = (then: string, otherwise: string) =>
    sql<number>`case when mcptare_counters.resets_at <= ${now} then ${sql.raw(then)} else ${sql.raw(otherwise)} end`;
  return (
    database
      .insertInto('mcptare_counters')
      // Replicas that lock rows in one order cannot deadlock.
      .values(additions.toSorted((a, b) => (a.name < b.name ? -1 : 1)))
      .onConflict((conflict) =>
        conflict.column('name').doUpdateSet({
          amount: ifLapsed('excluded.amount', 'mcptare_counters.amount + excluded.amount'),
          resets_at: ifLapsed('excluded.resets_at', 'mcptare_counters.resets_at'),
        }),
      )
      .returningAll()
      .execute()
  );
}

export async function pruneCounters(database: Database, before: number): Promise<void> {
  await database.deleteFrom('mcptare_counters').where('resets_at', '<', before).execute();
}
