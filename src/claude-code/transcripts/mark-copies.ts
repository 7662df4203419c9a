import type { Conversation } from './history.ts';
import { callWidth, outputAt, requestWidth } from './rows.ts';

/**
 * Marks the requests and calls that an earlier conversation holds too: a fork copies its parent's lines, and a side
 * question replays one. Of two copies of a request, the one with more output is the finished one.
 */
export function markCopies(conversations: Conversation[]): void {
  const sharing = new Set<Conversation>();
  findRepeats(conversations, 'requests', (conversation, row, first, firstRow) => {
    sharing.add(first).add(conversation);
    const finished = outputAt(conversation.thread.rows, row) > outputAt(first.thread.rows, firstRow);
    (finished ? first : conversation).copiedRequests[finished ? firstRow : row] = 1;
    return finished;
  });
  // A call is copied only with its request.
  findRepeats(
    conversations.filter((conversation) => sharing.has(conversation)),
    'calls',
    (conversation, row) => {
      conversation.copiedCalls[row] = 1;
      return false;
    },
  );
}

/** Told of a row whose id was seen before. It answers whether this row takes the earlier one's place. */
type OnRepeat = (conversation: Conversation, row: number, first: Conversation, firstRow: number) => boolean;

function findRepeats(conversations: Conversation[], kind: 'requests' | 'calls', onRepeat: OnRepeat): void {
  const width = kind === 'requests' ? requestWidth : callWidth;
  const lists = conversations.map(({ thread }) => thread.rows[kind]);
  const rows = lists.reduce((sum, list) => sum + list.length / width, 0);
  // Open addressing, as a Map would put each id on the heap. A slot holds a list's number from 1, and an offset in it.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(rows * 3 + 4)));
  for (let owner = 0; owner < lists.length; owner++) {
    const repeats = insertAll(slots, lists, owner, width);
    for (let index = 0; index < repeats.length; index += 2) {
      const at = repeats[index]!;
      const slot = repeats[index + 1]!;
      if (onRepeat(conversations[owner]!, at / width, conversations[slots[slot]! - 1]!, slots[slot + 1]! / width))
        slots.set([owner + 1, at], slot);
    }
  }
}

/** Gives the offset and the slot of each row whose id was there already. Small, so that it is compiled soon. */
function insertAll(slots: Int32Array, lists: Int32Array[], owner: number, width: number): number[] {
  const list = lists[owner]!;
  const mask = slots.length - 2;
  const repeats: number[] = [];
  for (let at = 0; at < list.length; at += width) {
    const low = list[at]!;
    if (low === 0 && list[at + 1] === 0) continue;
    let slot = (low << 1) & mask;
    for (; slots[slot] !== 0; slot = (slot + 2) & mask) {
      const other = lists[slots[slot]! - 1]!;
      if (other[slots[slot + 1]!] === low && other[slots[slot + 1]! + 1] === list[at + 1]) break;
    }
    if (slots[slot] !== 0) repeats.push(at, slot);
    else {
      slots[slot] = owner + 1;
      slots[slot + 1] = at;
    }
  }
  return repeats;
}
