import { isSecretName, redact } from '../../system/redact.ts';
import { parseExact, writeExact } from '../../upstream/protocol/exact-json.ts';

const maxLength = 16 * 1024;

/** A call's arguments as JSON, with what looks like a secret masked. Past the limit, a JSON string of their start. */
export function loggedArguments(args: unknown): string {
  // A copy is masked in place, which keeps the digits of long integers.
  const holder = { args: parseExact(writeExact(args)) };
  let room = 2 * maxLength;
  const mask = (parent: Record<string, unknown>): void => {
    for (const [key, value] of Object.entries(parent)) {
      room -= key.length;
      if (room < 0 || (isSecretName(key) && typeof value !== 'boolean' && value !== null)) parent[key] = '***';
      else if (typeof value === 'object' && value !== null) mask(value as Record<string, unknown>);
      else if (typeof value === 'string') {
        parent[key] = redact(value.slice(0, 2 * maxLength));
        room -= value.length;
      }
    }
  };
  mask(holder);
  const json = writeExact(holder.args);
  return json.length <= maxLength ? json : JSON.stringify(`${json.slice(0, maxLength)}…`);
}
