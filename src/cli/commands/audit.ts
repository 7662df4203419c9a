import type { Command } from 'commander';
import { auditOf } from '../../audit/audit-of.ts';
import { addAuditOutputOptions, showAudit, type AuditOutput } from '../audit-output.ts';
import { currentHost } from '../current-host.ts';
import { examples } from '../examples.ts';
import { addSnapshotOptions, snapshotFrom, type SnapshotFlags } from '../snapshot-options.ts';

type Options = SnapshotFlags & AuditOutput;

export function define(command: Command): void {
  addAuditOutputOptions(addSnapshotOptions(command))
    .addHelpText(
      'after',
      examples({
        mcptare: 'audit this project',
        'mcptare --tools': 'list every tool too',
        'mcptare --project ~/work/shop --since all --json': 'report on another project, as JSON',
      }),
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const host = currentHost(options.project);
  const snapshot = await snapshotFrom(host, options);
  await showAudit(auditOf(snapshot), host, options);
}
