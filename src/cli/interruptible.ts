import { McptareError } from '../error.ts';

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Lets `work` clean up after Ctrl-C, where the process would otherwise end at once. A second one does end it. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of signals) process.once(name, abort);
  try {
    return await work(controller.signal);
  } catch (cause) {
    if (!controller.signal.aborted) throw cause;
    throw new McptareError('interrupted', 'Interrupted', { cause });
  } finally {
    for (const name of signals) process.off(name, abort);
  }
}
