import { parentPort, workerData } from 'node:worker_threads';
import { setInlining } from './set-inlining.ts';
import { takeJobs, type ScanJob, type ScanResult } from './scan-file.ts';

setInlining(false);
const { jobs, next } = workerData as { jobs: ScanJob[]; next: Int32Array };
let batch: [number, ScanResult][] = [];
takeJobs(jobs, next, (index, result) => {
  if (batch.push([index, result]) < 256) return;
  parentPort?.postMessage(batch);
  batch = [];
});
parentPort?.postMessage(batch);
