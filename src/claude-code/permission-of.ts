import { matchesPattern } from '../catalog/pattern.ts';
import type { PermissionRule, Permissions } from './setup.ts';
import { wirePrefix } from './wire-name.ts';

const FORMER_NAMES = new Map([
  ['Task', 'Agent'],
  ['KillShell', 'TaskStop'],
]);

/** What the rules say of a whole tool. Deny beats ask, and ask beats allow, whichever file holds them. */
export function permissionOf(
  permissions: Permissions,
  wireName: string,
  server?: string,
): PermissionRule['behaviour'] | undefined {
  return (['deny', 'ask', 'allow'] as const).find((behaviour) =>
    permissions.rules.some((rule) => rule.behaviour === behaviour && covers(rule, wireName, server)),
  );
}

/** The deny rules that take a tool out of the request. Old versions only refuse the calls that a wider rule covers. */
export function removingRules(permissions: Permissions, wireName: string, server?: string): PermissionRule[] {
  return permissions.rules.filter(
    (rule) =>
      rule.behaviour === 'deny' &&
      (permissions.globsRemoveTools ? covers(rule, wireName, server) : rule.rule === wireName),
  );
}

function covers({ rule, behaviour }: PermissionRule, wireName: string, server: string | undefined): boolean {
  if (rule === wireName) return true;
  // A server's name can hold `__`, so the wire name alone does not show where it ends.
  if (server !== undefined && `${rule}__` === wirePrefix(server)) return true;
  const isMcp = rule.startsWith('mcp__');
  const written = isMcp ? rule : rule.replace(/\(\*\)$/, '');
  const name = FORMER_NAMES.get(written) ?? written;
  if (name.includes('(')) return false;
  if (!name.includes('*')) {
    const namesServer = isMcp && !name.includes('__', 'mcp__'.length);
    return namesServer ? wireName.startsWith(`${name}__`) : name === wireName;
  }
  // A glob grants permission only within one named server.
  if (behaviour === 'allow' && !/^mcp__[^*]+__/.test(name)) return false;
  return matchesPattern(name, wireName);
}
