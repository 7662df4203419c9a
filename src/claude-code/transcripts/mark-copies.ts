import type { Conversation } from './history.ts';
import { callCount, callIdAt, outputAt, requestCount, requestIdAt } from './rows.ts';

/**
 * Marks the requests and calls that an earlier conversation holds too: a fork copies its parent's lines, and a side
 * question replays one. Of two copies of a request, the one with more output is the finished one.
 */
export function markCopies(conversations: Conversation[]): void {
  const size = (count: typeof requestCount): number =>
    conversations.reduce((sum, { thread }) => sum + count(thread.rows), 0);
  const requests = createIdTable(size(requestCount));
  const calls = createIdTable(size(callCount));
  // By slot, the conversation and the row of the copy that counts.
  const owners = new Int32Array(requests.length * 2);
  conversations.forEach(({ thread: { rows }, copiedRequests, copiedCalls }, owner) => {
    for (let row = 0; row < copiedRequests.length; row++) {
      const id = requestIdAt(rows, row);
      if (id === 0) continue;
      const slot = slotOf(requests, id);
      if (requests[slot] === id) {
        const other = conversations[owners[2 * slot]!]!;
        const otherRow = owners[2 * slot + 1]!;
        if (outputAt(rows, row) <= outputAt(other.thread.rows, otherRow)) {
          copiedRequests[row] = 1;
          continue;
        }
        other.copiedRequests[otherRow] = 1;
      }
      requests[slot] = id;
      owners[2 * slot] = owner;
      owners[2 * slot + 1] = row;
    }
    for (let row = 0; row < copiedCalls.length; row++) {
      const id = callIdAt(rows, row);
      const slot = slotOf(calls, id);
      if (id !== 0 && calls[slot] === id) copiedCalls[row] = 1;
      calls[slot] = id;
    }
  });
}

/** A set with open addressing, as a Map would put each id on the heap. */
function createIdTable(ids: number): Float64Array {
  return new Float64Array(2 ** Math.ceil(Math.log2(ids * 1.5 + 2)));
}

/** The slot that holds an id, or the free one where it belongs. */
function slotOf(table: Float64Array, id: number): number {
  const mask = table.length - 1;
  let slot = id & mask;
  while (table[slot] !== 0 && table[slot] !== id) slot = (slot + 1) & mask;
  return slot;
}
