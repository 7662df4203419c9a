import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../../catalog/json.ts';
import { within } from '../../system/within.ts';
import type { Link } from '../negotiate.ts';
import type { Cancellation } from '../protocol/cancellation.ts';
import type { Exchange } from '../protocol/exchange.ts';
import { failure, type Reply } from '../protocol/rpc.ts';

/** A server applies new roots some time after it has been told them, and says nothing when it has. */
const rootsSettleMs = 50;
const rootsPatienceMs = 5000;

export type Audience = {
  /** The clients whose calls the server may be speaking about. */
  waiting(): Exchange[];
  /** Asks a client that has no call open. Undefined when there is none. */
  askOutsideCall(method: string, params: JsonObject, withdrawal: Cancellation): Promise<Reply> | undefined;
};

/** Finds the client for a legacy server's questions, which do not say what call they belong to. */
export class Questions {
  /** The server has asked for roots, and the next call must not overtake them. */
  rootsUnsettled = false;
  readonly #audience: Audience;
  #rootsOwed = false;
  #rootsAnswer: Promise<Reply> | undefined;
  #rootsAsked: (() => void) | undefined;
  #settling: Promise<void> | undefined;

  constructor(audience: Audience) {
    this.#audience = audience;
  }

  async answer(method: string, params: JsonObject, withdrawal: Cancellation): Promise<Reply> {
    const waiting = this.#audience.waiting();
    // A question mostly comes right after its call, while an older call may hang for good.
    const answer =
      waiting.at(-1)?.ask(method, params, withdrawal) ?? this.#audience.askOutsideCall(method, params, withdrawal);
    if (method === 'roots/list') {
      this.rootsUnsettled = true;
      this.#rootsOwed = !answer;
      this.#rootsAnswer = answer;
      this.#rootsAsked?.();
    }
    return answer ?? failure('internal', 'The gateway cannot tell which client to ask.');
  }

  /** A modern client can be asked only during a call. So the server is prompted to ask again now that there is one. */
  settleRoots(link: Link): Promise<void> {
    return (this.#settling ??= this.#settle(link).finally(() => {
      this.rootsUnsettled = false;
      this.#settling = undefined;
    }));
  }

  async #settle(link: Link): Promise<void> {
    if (this.#rootsOwed) {
      const asked = new Promise<void>((resolve) => (this.#rootsAsked = resolve));
      link.connection.notify('notifications/roots/list_changed');
      await within(1000, asked);
    }
    if (this.#rootsAnswer) await within(rootsPatienceMs, this.#rootsAnswer);
    await sleep(0);
    await within(1000, link.request('ping', {})).catch(() => {});
    await sleep(rootsSettleMs);
  }
}
