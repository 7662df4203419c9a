import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../catalog/catalog.ts';
import { within } from '../../system/within.ts';
import type { ListKind } from '../protocol/revisions.ts';
import { readList, type ListName } from '../read-list.ts';
import type { LiveServer } from './live-server.ts';

const namesOf: Record<ListKind, ListName[]> = {
  tools: ['tools'],
  prompts: ['prompts'],
  resources: ['resources', 'resourceTemplates'],
};
const patienceMs = 30_000;
/** Keeps a server that announces a change with every listing from holding a core. */
const pauseMs = 50;

/** Reads a running server's lists again, one at a time, however often they change. */
export class Relisting {
  wasCalled = false;
  /** Resolves when no list is known to be out of date. */
  pending: Promise<void> | undefined;
  readonly #upstream: { live: LiveServer | undefined; catalog: Catalog | undefined };
  readonly #adopt: (catalog: Catalog) => void;
  readonly #outdated = new Set<ListKind>();

  constructor(
    upstream: { live: LiveServer | undefined; catalog: Catalog | undefined },
    adopt: (catalog: Catalog) => void,
  ) {
    this.#upstream = upstream;
    this.#adopt = adopt;
  }

  refresh(kind: ListKind): Promise<void> | undefined {
    this.#outdated.add(kind);
    return this.#work();
  }

  /** A change that was announced during the start may have come after the first listing. */
  started(): void {
    this.wasCalled = false;
    if (this.#outdated.size > 0) void this.#work();
  }

  #work(): Promise<void> | undefined {
    if (!this.#upstream.live) return undefined;
    return (this.pending ??= this.#readOutdated());
  }

  async #readOutdated(): Promise<void> {
    await Promise.resolve();
    for (const kind of this.#outdated) {
      const { live } = this.#upstream;
      if (!live) break;
      this.#outdated.delete(kind);
      for (const name of namesOf[kind]) {
        const listing = await within(patienceMs, readList(live.link, name));
        const isUsable = listing && (!listing.fault || listing.items.length > 0) && this.#upstream.live === live;
        if (isUsable) this.#adopt({ ...this.#upstream.catalog!, [name]: listing.items });
      }
      if (this.#outdated.has(kind)) await sleep(pauseMs);
    }
    this.pending = undefined;
  }
}
