import { valueAt } from '../../catalog/json.ts';
import type { Approvals } from '../extension.ts';
import { recall } from '../views.ts';

const programOf = (clientInfo: unknown): string => JSON.stringify(valueAt(clientInfo, ['name']) ?? '').slice(0, 100);

/**
 * Over modern HTTP nothing says which conversation a request belongs to; `server/discover` only says that one has
 * begun. So a yes is remembered for as long as a caller's program has begun just one.
 */
export class Conversations {
  readonly #byProgram = new Map<string, { begun: number; approvals: Approvals }>();

  begin(clientInfo: unknown): void {
    recall(this.#byProgram, programOf(clientInfo), () => ({ begun: 0, approvals: new Map() })).begun++;
  }

  /** Undefined when the request could belong to any of several. */
  approvalsOf(clientInfo: unknown): Approvals | undefined {
    const known = this.#byProgram.get(programOf(clientInfo));
    return known?.begun === 1 ? known.approvals : undefined;
  }
}
