import { Worker } from 'node:worker_threads';
import { workerFile } from '../system/worker-file.ts';
import type { ScriptLimits } from './script-limits.ts';

export type WorkerPool = { take(): Worker; giveBack(worker: Worker): void };

const idleMs = 5 * 60_000;
const mostIdle = 2;

/** Keeps a few workers warm for a while. An idle one does not keep the process alive. */
export function createWorkerPool(limits: ScriptLimits): WorkerPool {
  const idle = new Map<Worker, NodeJS.Timeout>();

  function forget(worker: Worker): void {
    clearTimeout(idle.get(worker));
    idle.delete(worker);
  }

  function start(): Worker {
    const worker = new Worker(workerFile('sandbox'), {
      workerData: limits,
      env: {},
      execArgv: [],
      // The VM's own stack limit must be met before the thread's.
      resourceLimits: { stackSizeMb: 16, maxOldGenerationSizeMb: 256 + 2 * limits.memoryMb },
    });
    return worker.on('error', () => forget(worker));
  }

  return {
    take() {
      const [worker = start()] = idle.keys();
      forget(worker);
      worker.ref();
      return worker;
    },
    giveBack(worker) {
      const retire = (): void => {
        forget(worker);
        void worker.terminate();
      };
      if (idle.size >= mostIdle) return retire();
      worker.unref();
      idle.set(worker, setTimeout(retire, idleMs).unref());
    },
  };
}
