import { availableParallelism } from 'node:os';
import { workerFile } from '../../system/worker-file.ts';
import { scanFile, takeJobs, type ScanJob, type ScanResult } from './scan-file.ts';
import { skimAboveBytes } from './scan/skim-line.ts';

/** Starting a thread and warming it up takes about as long as reading this much. */
const bytesPerThread = 80e6;
const maxThreads = 4;

/** Scans files on as many cores as their size is worth. Give the largest first. */
export async function scanFiles(jobs: ScanJob[], bytes: number): Promise<ScanResult[]> {
  const threads = Math.min(availableParallelism(), maxThreads, jobs.length, Math.floor(bytes / bytesPerThread));
  if (threads < 2) return jobs.map((job) => scanFile(job, bytes > skimAboveBytes));
  const [{ Worker }, { setInlining }] = await Promise.all([import('node:worker_threads'), import('./set-inlining.ts')]);
  const results = new Map<number, ScanResult>();
  const next = new Int32Array(new SharedArrayBuffer(4));
  const options = { workerData: { jobs, next }, resourceLimits: { maxYoungGenerationSizeMb: 8 } };
  const workers = Array.from({ length: threads - 1 }, () => new Worker(workerFile('scan'), options));
  await new Promise<void>((finish) => {
    const done = (index: number, result: ScanResult): void => {
      if (results.set(index, result).size === jobs.length) finish();
    };
    for (const worker of workers) {
      worker.on('message', (batch: [number, ScanResult][]) => batch.forEach((item) => done(...item)));
      worker.on('error', () => finish());
    }
    takeJobs(jobs, next, done);
  });
  void Promise.all(workers.map((worker) => worker.terminate())).then(() => setInlining(true));
  // What a failed thread took is read here.
  return jobs.map((job, index) => results.get(index) ?? scanFile(job));
}
