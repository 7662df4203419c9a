/** An `AbortController` would cost a quarter of a relayed call's CPU time on Node 20. */
export class Cancellation {
  cancelled = false;
  #listeners: (() => void)[] = [];

  /** Calls `listener` on cancellation, unless the returned function is called first. */
  listen(listener: () => void): () => void {
    this.#listeners.push(listener);
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== listener);
    };
  }

  cancel(): void {
    this.cancelled = true;
    for (const listener of this.#listeners.splice(0)) listener();
  }
}
