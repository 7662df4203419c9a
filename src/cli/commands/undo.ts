import type { Command } from 'commander';
import { listChanges } from '../../changes/list-changes.ts';
import { undo } from '../../changes/undo.ts';
import { renderChanges, renderUndone } from '../../report/terminal/render-changes.ts';
import { changeOptions, type ChangeOptions } from '../confirm-change.ts';
import { currentHost } from '../current-host.ts';
import { examples } from '../examples.ts';
import { currentTerminal, print, printJson } from '../output.ts';

export function define(command: Command): void {
  changeOptions(command)
    .argument('[id]', 'the change to take back; the last one by default')
    .option('--list', 'list the changes, and whether each still holds')
    .addHelpText(
      'after',
      examples({
        'mcptare undo': 'take back the last change',
        'mcptare undo --list': 'see every change and its id',
        'mcptare undo 2-9f3c --dry-run': 'see what undoing an earlier one would do',
      }),
    )
    .action(async (id: string | undefined, { list, json, dryRun = false }: ChangeOptions & { list?: boolean }) => {
      const host = currentHost();
      if (list) {
        const changes = listChanges(host);
        return json ? printJson({ changes }) : print(renderChanges(currentTerminal(), changes, host.home));
      }
      const undone = await undo(host, { id, dryRun });
      if (json) return printJson({ dryRun, undone: undone ?? null });
      print(undone ? renderUndone(currentTerminal(), undone, host.home, dryRun) : 'There are no changes to undo.');
    });
}
