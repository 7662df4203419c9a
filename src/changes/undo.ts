import { rmdirSync, rmSync } from 'node:fs';
import { McptareError } from '../error.ts';
import type { Host } from '../system/host.ts';
import { placeOf } from './diff.ts';
import { draftOf } from './draft.ts';
import { digestOf, originalOf, readEntries, removeEntry, withJournal, type Entry } from './journal.ts';
import { revertSteps } from './revert-steps.ts';
import { readExact, swapText, temporaryOf } from './user-file.ts';

export type UndoneFile = {
  file: string;
  /** `restored` is byte for byte. `reverted` took only our edits out of a file that had changed since. */
  outcome: 'restored' | 'deleted' | 'reverted' | 'untouched';
  /** Places that somebody has given another value since, which they keep. */
  left: string[];
};

export type Undone = { id: string; time: number; label: string; files: UndoneFile[] };

type Reversal = UndoneFile & { current: string | undefined; text: string | undefined };

/** Takes back a change, by default the last. Returns nothing when there is none. */
export async function undo(host: Host, options: { id?: string; dryRun?: boolean } = {}): Promise<Undone | undefined> {
  const entry = findEntry(host, options.id);
  if (!entry) return undefined;
  const paths = entry.files.map(({ file }) => file);
  const reversals = options.dryRun
    ? reversalsOf(host, entry)
    : await withJournal(host, paths, () => {
        // Another process may have undone it while this one waited.
        findEntry(host, entry.id);
        const done = revertEntry(host, entry);
        removeEntry(host, entry.id);
        return done;
      });
  if (!options.dryRun) removeEmptyFolders(entry);
  const files = reversals.map(({ file, outcome, left }) => ({ file, outcome, left }));
  return { id: entry.id, time: entry.time, label: entry.label, files };
}

function findEntry(host: Host, id: string | undefined): Entry | undefined {
  const entry = readEntries(host).findLast((candidate) => id === undefined || candidate.id === id);
  if (entry || id === undefined) return entry;
  throw new McptareError('unknown-change', `There is no change ${id}`, { hint: 'See `mcptare undo --list`.' });
}

/** Reverts the files in the opposite order to their writing. After a kill it can simply be run again. */
export function revertEntry(host: Host, entry: Entry): Reversal[] {
  const reversals = reversalsOf(host, entry);
  for (const { file, current, text } of reversals.toReversed()) {
    rmSync(temporaryOf(file), { force: true });
    if (text !== current) swapText(file, current, text);
  }
  return reversals;
}

function reversalsOf(host: Host, { id, files }: Entry): Reversal[] {
  return files.map(({ file, syntax, before, after, steps }, index) => {
    const current = readExact(file);
    const untouched: Reversal = { file, outcome: 'untouched', left: [], current, text: current };
    if (current === undefined || digestOf(current) === before) return untouched;
    if (digestOf(current) === after) {
      if (before === undefined) return { ...untouched, outcome: 'deleted', text: undefined };
      const original = readExact(originalOf(host, id, index));
      if (original !== undefined && digestOf(original) === before)
        return { ...untouched, outcome: 'restored', text: original };
    }
    const draft = draftOf(file, syntax, current);
    const left = revertSteps(draft, steps).map(placeOf);
    const text = draft.finish();
    return { file, outcome: text === current ? 'untouched' : 'reverted', left, current, text };
  });
}

export function removeEmptyFolders({ folders }: Entry): void {
  for (const folder of folders) {
    try {
      rmdirSync(folder);
    } catch {
      // It holds something else by now, or is gone.
    }
  }
}
