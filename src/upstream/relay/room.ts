import { McptareError } from '../../error.ts';

type Occupant = { readonly idleSince: number; stop(): Promise<void> };

/** Caps the servers that run at once. One that is stopped to make room starts again at its next call. */
export class Room {
  capacity = Infinity;
  readonly #running = new Set<Occupant>();

  get size(): number {
    return this.#running.size;
  }

  enter(occupant: Occupant): void {
    if (!this.#running.has(occupant) && this.#running.size >= this.capacity) {
      const longestIdle = [...this.#running].reduce((a, b) => (b.idleSince < a.idleSince ? b : a));
      if (longestIdle.idleSince === Infinity)
        throw new McptareError('busy', `was not started, as ${this.capacity} servers are running and none is idle`);
      void longestIdle.stop();
    }
    this.#running.add(occupant);
  }

  leave(occupant: Occupant): void {
    this.#running.delete(occupant);
  }

  stopIdle(since: number): void {
    for (const occupant of this.#running) if (occupant.idleSince <= since) void occupant.stop();
  }
}
