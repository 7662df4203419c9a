import type { Conversation } from './history.ts';
import { callWidth, requestAt, requestWidth } from './rows.ts';

/**
 * Marks the requests and calls that an earlier conversation holds too: a fork copies its parent's lines, and a side
 * question replays one. Of two copies of a request, the one with more output is the finished one.
 */
export function markCopies(conversations: Conversation[]): void {
  const outputOf = (owner: number, row: number): number =>
    requestAt(conversations[owner]!.thread.rows, row).outputTokens;
  findRepeats(
    conversations.map(({ thread }) => thread.rows.requests),
    requestWidth,
    (owner, row, firstOwner, firstRow) => {
      const finished = outputOf(owner, row) > outputOf(firstOwner, firstRow);
      conversations[finished ? firstOwner : owner]!.copiedRequests[finished ? firstRow : row] = 1;
      return finished;
    },
  );
  findRepeats(
    conversations.map(({ thread }) => thread.rows.calls),
    callWidth,
    (owner, row) => {
      conversations[owner]!.copiedCalls[row] = 1;
      return false;
    },
  );
}

/** Told of a row whose id was seen before. It answers whether this row takes the earlier one's place. */
type OnRepeat = (owner: number, row: number, firstOwner: number, firstRow: number) => boolean;

function findRepeats(lists: Int32Array[], width: number, onRepeat: OnRepeat): void {
  const rows = lists.reduce((sum, list) => sum + list.length / width, 0);
  // Open addressing, as a Map would put each id on the heap. A slot holds a list's number from 1, and an offset in it.
  const mask = 2 ** Math.ceil(Math.log2(rows * 1.5 + 2)) - 1;
  const slots = new Int32Array(2 * (mask + 1));
  for (let owner = 0; owner < lists.length; owner++) {
    const list = lists[owner]!;
    for (let at = 0; at < list.length; at += width) {
      const low = list[at]!;
      const high = list[at + 1]!;
      if (low === 0 && high === 0) continue;
      let slot = 2 * (low & mask);
      for (; slots[slot] !== 0; slot = (slot + 2) & (2 * mask)) {
        const other = lists[slots[slot]! - 1]!;
        if (other[slots[slot + 1]!] === low && other[slots[slot + 1]! + 1] === high) break;
      }
      if (slots[slot] !== 0 && !onRepeat(owner, at / width, slots[slot]! - 1, slots[slot + 1]! / width)) continue;
      slots[slot] = owner + 1;
      slots[slot + 1] = at;
    }
  }
}
