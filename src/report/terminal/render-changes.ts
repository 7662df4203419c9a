import { shortPath } from '../../catalog/short-path.ts';
import { ago } from '../../catalog/wording.ts';
import type { Change } from '../../changes/list-changes.ts';
import type { Undone, UndoneFile } from '../../changes/undo.ts';
import { wrap } from './fit.ts';
import { table } from './table.ts';
import type { Terminal } from './terminal.ts';

export function renderChanges(terminal: Terminal, changes: Change[], home: string): string {
  if (changes.length === 0) return 'There are no changes to undo.';
  const columns = [
    { heading: 'Id' },
    { heading: 'When' },
    { heading: 'Change', minWidth: 16 },
    { heading: 'State' },
    { heading: 'Files', minWidth: 16, drop: 1 },
  ];
  const rows = changes
    .toReversed()
    .map(({ id, time, label, state, files }) => [
      id,
      ago(Date.now() - time),
      label,
      { text: state.replace('-', ' '), style: state === 'holds' ? undefined : ('yellow' as const) },
      files.map((file) => shortPath(file, home)).join(', '),
    ]);
  return table(terminal, columns, rows).join('\n');
}

const outcomes: Record<UndoneFile['outcome'], string> = {
  restored: 'restored byte for byte',
  deleted: 'deleted, because this change had created it',
  reverted: "changed since, so only this change's edits are taken out",
  untouched: 'left as it is',
};

export function renderUndone(terminal: Terminal, undone: Undone, home: string, dryRun: boolean): string {
  const heading = `${dryRun ? 'Would undo' : 'Undid'} "${undone.label}" (${ago(Date.now() - undone.time)})`;
  const lines = undone.files.flatMap(({ file, outcome, left }) => [
    ...wrap(`${shortPath(file, home)}: ${outcomes[outcome]}`, terminal.columns, '  '),
    ...left.flatMap((place) => wrap(`${place} has been changed since, and stays`, terminal.columns, '    ')),
  ]);
  return [...wrap(heading, terminal.columns), ...lines].join('\n');
}
