import { readFileSync } from 'node:fs';
import { codeOf } from '../../error.ts';
import { scanTranscript, type Scan } from './scan/scan-transcript.ts';
import { skimLine } from './scan/skim-line.ts';

export type ScanJob = { path: string; nested: boolean; earlier: Scan | undefined };

export type ScanResult = { scan: Scan; agent: string | undefined } | { failure: string };

export function scanFile({ path, nested, earlier }: ScanJob, skims = true): ScanResult {
  try {
    return {
      scan: scanTranscript(path, { earlier, skim: skims ? skimLine : undefined }),
      agent: nested ? agentTypeOf(path) : undefined,
    };
  } catch (error) {
    return { failure: codeOf(error) ?? 'unreadable' };
  }
}

/** Does jobs until none is left. `next` counts those taken, by this thread and by others. */
export function takeJobs(jobs: ScanJob[], next: Int32Array, done: (index: number, result: ScanResult) => void): void {
  for (let index; (index = Atomics.add(next, 0, 1)) < jobs.length;) done(index, scanFile(jobs[index]!));
}

function agentTypeOf(transcript: string): string | undefined {
  try {
    const { agentType } = JSON.parse(readFileSync(transcript.replace(/\.jsonl$/, '.meta.json'), 'utf8'));
    return typeof agentType === 'string' ? agentType : undefined;
  } catch {
    return undefined;
  }
}
