import type { Command } from 'commander';
import type { Audit } from '../audit/audit-report.ts';
import type { Host } from '../system/host.ts';
import { currentTerminal, print, printJson } from './output.ts';

export type AuditOutput = { tools?: boolean; json?: boolean };

export function addAuditOutputOptions(command: Command): Command {
  return command.option('--tools', 'list every tool').option('--json', 'print the audit as JSON');
}

export async function showAudit(audit: Audit, { home }: Host, { tools, json }: AuditOutput): Promise<void> {
  if (json) return printJson(audit);
  const { renderAudit } = await import('../report/terminal/audit/render-audit.ts');
  print(renderAudit(currentTerminal(), audit, { home, tools }));
}
