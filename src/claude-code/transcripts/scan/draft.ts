import type { Notes, Thread, Trace } from '../history.ts';
import { callsOf, packRows, requestsOf, type Call, type Request } from '../rows.ts';

/** A conversation while its lines are being read. */
export type Draft = {
  notes: Notes;
  requests: Request[];
  calls: Call[];
  /** The time to give a line that has none. */
  fallbackTime: number;
};

export function openDraft(key: string, fallbackTime: number): Draft {
  const notes = { key, traces: [], offers: [], serverNames: [], noticeLines: [], compacted: false };
  return { notes, requests: [], calls: [], fallbackTime };
}

export function reopenDraft({ rows, ...notes }: Thread, fallbackTime: number): Draft {
  return { notes, requests: requestsOf(rows), calls: callsOf(rows), fallbackTime };
}

export function closeDraft({ notes, requests, calls }: Draft): Thread {
  const times = [...requests, ...notes.traces].map(({ time }) => time);
  const lastAt = times.reduce((a, b) => Math.max(a, b), 0);
  return { ...notes, rows: packRows(requests, calls), firstAt: times.reduce((a, b) => Math.min(a, b), lastAt), lastAt };
}

export function timeOf(draft: Draft, timestamp: string | undefined): number {
  const time = Date.parse(timestamp ?? '');
  return time > 0 ? time : (draft.requests.at(-1)?.time ?? draft.fallbackTime);
}

export function addTrace(draft: Draft, kind: Trace['kind'], name: string | undefined, time: number): void {
  if (name) draft.notes.traces.push({ time, kind, name });
}

export function addServerName({ notes }: Draft, name: string | undefined): void {
  if (name && notes.serverNames.length < 1000 && !notes.serverNames.includes(name)) notes.serverNames.push(name);
}
