import type { Setup } from '../setup.ts';
import { canCopy, entryOf, ownFileOf, ownPathOf, serverNamed } from './own-entry.ts';
import { defineLocally } from './project-entries.ts';
import { byEdits, byHand, placeOf, type Remedy } from './remedy.ts';

/** Loads a server's tools up front or, with `false`, defers them again. A team's entry gets a copy of the user's own. */
export function pinServer(setup: Setup, name: string, alwaysLoad = true): Remedy {
  if (!setup.behaviour.alwaysLoad) return byHand(`Update Claude Code: ${setup.version.value} cannot pin a server.`);
  const server = serverNamed(setup, name);
  const path = ownPathOf(setup, server);
  const file = ownFileOf(setup, server);
  if (path) return byEdits(setup, [{ file, op: 'set', path: [...path, 'alwaysLoad'], value: alwaysLoad }]);
  if (canCopy(server)) return byEdits(setup, [defineLocally(setup, name, { ...entryOf(server), alwaysLoad })]);
  return byHand(`Set "alwaysLoad": ${alwaysLoad} on ${name} in ${placeOf(server.origin)}, or ask its owner to.`);
}
