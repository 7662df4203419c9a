import type { Saving } from '../finding.ts';
import { savingOf } from '../saving.ts';
import type { Snapshot } from '../snapshot.ts';

/** What turning one server off saves; undefined when its size is unknown. */
export function savingWithout(snapshot: Snapshot, server: string): Saving | undefined {
  const catalogs = new Map(snapshot.catalogs);
  return catalogs.delete(server) ? savingOf(snapshot, snapshot.predict({ catalogs })) : undefined;
}
