import type { Remedy } from '../../claude-code/edits/remedy.ts';
import type { Verdict } from '../audit-report.ts';
import type { Finding, Saving } from '../finding.ts';
import { savingOf } from '../saving.ts';
import type { Standing } from '../server-status.ts';
import type { Snapshot } from '../snapshot.ts';
import type { UseRecord } from './record-of.ts';

/** A verdict with its reasons in one line, and the finding that carries it out. */
export type Judgement = { verdict: Verdict; reason: string; finding?: Finding };

/** What is known of the server being judged. */
export type Case = Standing & {
  snapshot: Snapshot;
  record: UseRecord;
  /** How far an edit that takes something away reaches. */
  reach: 'here' | 'everywhere';
};

/** Gives its verdict, or leaves the server to the next judge. */
export type Judge = (server: Case) => Judgement | undefined;

type Proposal = Pick<Finding, 'rule' | 'severity' | 'message' | 'saving' | 'safe'> & {
  evidence: string[];
  /** What to do when the remedy's edits can do it. */
  advice: string;
  remedy?: Remedy;
};

export function findingFor({ name, file, line }: Case, { advice, remedy, evidence, ...rest }: Proposal): Finding {
  const isEditable = remedy !== undefined && remedy.edits.length > 0;
  return {
    ...rest,
    id: `${rest.rule}:${name}`,
    server: name,
    evidence: [...evidence.map((text) => ({ text })), ...(file ? [{ text: 'configured here', file, line }] : [])],
    remedy: [...(isEditable || !remedy?.manual.length ? [advice] : []), ...(remedy?.manual ?? [])].join(' '),
    edits: isEditable ? remedy.edits : undefined,
    safe: isEditable && rest.safe,
  };
}

export function savingWithout({ snapshot, name }: Case): Saving {
  const catalogs = new Map(snapshot.catalogs);
  catalogs.delete(name);
  return savingOf(snapshot, snapshot.predict({ catalogs }));
}

/** A server's name as an argument in a command that the user can paste. */
export function quoted(name: string): string {
  return /^[\w][\w.:@/-]*$/.test(name) ? name : `'${name.replaceAll("'", String.raw`'\''`)}'`;
}
