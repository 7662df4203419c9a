export type Slots = {
  /** Runs `work` when a slot is free, in order of arrival. Work that is cancelled while it waits never starts. */
  use<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result>;
  /** Running and waiting. */
  load(): number;
};

export function createSlots(count: number): Slots {
  const waiting = new Set<() => void>();
  let running = 0;

  function handedOver(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        waiting.delete(enter);
        reject(signal.reason);
      };
      const enter = (): void => {
        waiting.delete(enter);
        signal.removeEventListener('abort', leave);
        resolve();
      };
      waiting.add(enter);
      signal.addEventListener('abort', leave, { once: true });
    });
  }

  return {
    async use(signal, work) {
      signal.throwIfAborted();
      if (running < count) running++;
      else await handedOver(signal);
      try {
        signal.throwIfAborted();
        return await work();
      } finally {
        const [next] = waiting;
        if (next) next();
        else running--;
      }
    },
    load: () => running + waiting.size,
  };
}
