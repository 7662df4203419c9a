import { hash } from 'node:crypto';
import type { ApiTool } from '../catalog/tool.ts';
import type { Counter } from '../cost/counter.ts';
import { cacheFile } from '../system/cache-file.ts';
import type { Host } from '../system/host.ts';
import { version } from '../version.ts';

export type Remembering = { counter: Counter; save(): void };

/**
 * A counter that knows the counts of this project's last audit, by a hash of each text, so that a repeat audit need
 * not load the tokenizer. `save` keeps those that this run used.
 */
export function rememberCounts(host: Host, exact: Counter): Remembering {
  if (exact.basis !== 'counted') return { counter: exact, save() {} };
  const digest = (text: string): string => hash('sha1', text, 'base64url').slice(0, 16);
  const name = digest(JSON.stringify([version, host.cwd, exact.family, exact.model.escapesUnicode]));
  const file = cacheFile<[string, number][]>(host, `counts/${name}`, 1);
  const stored = file.read();
  const known = new Map(Array.isArray(stored) ? stored.filter((entry) => Number.isInteger(entry?.[1])) : []);
  const used = new Map<string, number>();
  const tools = new WeakMap<ApiTool, number>();

  function recall(text: string, count: () => number): number {
    const key = digest(text);
    const tokens = used.get(key) ?? known.get(key) ?? count();
    used.set(key, tokens);
    return tokens;
  }

  return {
    counter: {
      ...exact,
      text: (text) => recall(`text ${text}`, () => exact.text(text)),
      tool: (tool) =>
        tools.get(tool) ??
        tools
          .set(
            tool,
            recall(JSON.stringify(tool), () => exact.tool(tool)),
          )
          .get(tool)!,
    },
    save() {
      if ([...used.keys()].some((key) => !known.has(key))) file.write([...used]);
    },
  };
}
