import { gatewayName } from '../../catalog/installed-gateway.ts';
import { sameJson } from '../../catalog/json.ts';
import { matchesPattern } from '../../catalog/pattern.ts';
import { placeOf } from '../edits/remedy.ts';
import { wireName, wirePrefix } from '../wire-name.ts';
import type { Guards } from './read-guards.ts';
import { matcherCovers, toolEvents } from './tool-hooks.ts';

export type GatewayCall = {
  server: string;
  tool: string;
  /** The gateway's tool that Claude Code sees called: the listed one, or one that runs others. */
  through: string;
  /** Whether `install` is about to copy the hooks that it can to that name. */
  copiesHooks?: boolean;
};

/** The guard that would apply to a direct call of a tool, and not to this one through the gateway. */
export function missedGuard({ argumentRules, headers, hooks }: Guards, call: GatewayCall): string | undefined {
  const { server, tool, copiesHooks } = call;
  const [direct, seen] = [wireName(server, tool), wireName(gatewayName, call.through)];
  const isAbout = (rule: string): boolean => `${rule}__` === wirePrefix(server) || matchesPattern(rule, direct);

  const rule = argumentRules.find(({ rule: text }) => isAbout(text.replace(/\(.*/s, '')));
  if (rule) return `the gateway cannot keep a rule on its arguments in ${placeOf(rule)}`;
  const header = headers.find(({ guarded }) => guarded.some((one) => isAbout(one) && !matchesPattern(one, seen)));
  if (header) return `${header.file} names it`;

  const missed = hooks.find(({ event, matcher, group, canCopy, text }) => {
    if (!toolEvents.includes(event) || !matcherCovers(matcher, direct)) return false;
    // A script that tests the name would not know the call. A name of one plain word could stand for anything.
    if (namesServer(text, server) || (/[_-]/.test(tool) && text.includes(tool) && !seen.endsWith(tool))) return true;
    const runsToo = (other: (typeof hooks)[number]): boolean =>
      other.event === event && matcherCovers(other.matcher, seen) && sameJson(other.group.hooks, group.hooks);
    return !(copiesHooks && canCopy) && !hooks.some(runsToo);
  });
  return missed && hookReason(missed);
}

export function namesServer(text: string, server: string): boolean {
  return new RegExp(String.raw`${wirePrefix(server).slice(0, -2)}(?:__|(?![\w-]))`).test(text);
}

export function hookReason({ event, file }: Guards['hooks'][number]): string {
  return `a ${event} hook in ${file} would no longer see its calls`;
}
