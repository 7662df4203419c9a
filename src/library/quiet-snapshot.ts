import type { Snapshot } from '../audit/snapshot.ts';
import type { SnapshotFlags } from '../cli/snapshot-options.ts';
import { McptareError } from '../error.ts';
import type { Host } from '../system/host.ts';

type Options = Omit<SnapshotFlags, 'since'> & { since?: Date | 'all' };

/** The commands' snapshot, without their progress line. */
export async function quietSnapshot(host: Host, { since, ...flags }: Options): Promise<Snapshot> {
  const start = since === 'all' ? 0 : since instanceof Date ? since.getTime() : NaN;
  if (since !== undefined && Number.isNaN(start))
    throw new McptareError('invalid-option', 'since is not a valid date', { hint: "Give a Date, or 'all'." });
  const { snapshotFrom } = await import('../cli/snapshot-options.ts');
  return snapshotFrom(host, { ...flags, since: since && start }, () => {});
}
