import type { AuditFinding } from './audit-report.ts';
import type { Finding } from './finding.ts';

/** A finding without its edits, which can hold secrets. */
export function reportedFinding({ edits, safe, ...finding }: Finding): AuditFinding {
  return { ...finding, fix: edits?.length ? (safe ? 'safe' : 'chosen') : 'manual' };
}
