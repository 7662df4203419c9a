import { matchesSpelling } from '../../catalog/filter.ts';
import type { JsonObject } from '../../catalog/json.ts';
import { McptareError } from '../../error.ts';
import { createSandbox } from '../../sandbox/sandbox.ts';
import type { CacheFile } from '../../system/cache-file.ts';
import { localCaller } from '../caller.ts';
import type { Call, Context, Extension } from '../extension.ts';
import type { CodeSettings } from './code-settings.ts';
import { familiarTools } from './familiar-tools.ts';
import { createHandles } from './handles.ts';
import { keptAside } from './keep-aside.ts';
import { resultValue } from './result-value.ts';
import { runScript, type ScriptParts } from './run-script.ts';
import { scriptReply } from './script-reply.ts';
import { createShapeMemory, type Learned, type ShapeMemory } from './shape-memory.ts';
import { fitsIn } from './token-budget.ts';
import { toolView } from './tool-view.ts';

export type CodeMode = Extension & { partsFor(context: Context): ScriptParts };

/** `run_code`, result shapes and handles. Only the local user's shapes outlast the process, in `file`. */
export function createCodeMode(settings: CodeSettings, file: CacheFile<Learned>): CodeMode {
  const sandbox = createSandbox(settings.limits);
  const handles = createHandles();
  const localMemory = createShapeMemory(file);
  const memories = new WeakMap<object, ShapeMemory>();

  function memoryOf({ caller, tenant }: Context): ShapeMemory {
    if (caller.id === localCaller.id) return localMemory;
    if (!memories.has(tenant)) memories.set(tenant, createShapeMemory());
    return memories.get(tenant)!;
  }

  const partsFor = (context: Context): ScriptParts => ({
    sandbox,
    handles,
    view: toolView(context.surface.reachable, memoryOf(context)),
  });

  async function run_code({ code }: JsonObject, context: Context): Promise<JsonObject> {
    if (typeof code !== 'string' || code.trim() === '')
      throw new McptareError('invalid-arguments', 'run_code needs "code": the body of an async function, as text.');
    const parts = partsFor(context);
    return scriptReply(await runScript(code, context, parts), context, parts, settings.outputTokens);
  }

  function result(given: JsonObject, call: Call, context: Context): JsonObject | undefined {
    const tool = context.surface.reachable.get(call.name);
    if (!tool || call.route === 'script' || given.isError === true) return undefined;
    const whole = resultValue(given);
    memoryOf(context).learn(tool, whole.value, call.arguments);
    if (whole.isMedia || !matchesSpelling(settings.keepAside, tool.spellings)) return undefined;
    if (fitsIn(whole.json, settings.keepAsideTokens)) return undefined;
    return keptAside(given, whole, handles.keep(context, whole.json, [tool.name]));
  }

  return {
    tools: { run_code },
    describe: (_, tool, context) => partsFor(context).view.describe(tool),
    result,
    partsFor,
  };
}

/** For `Exposure.familiar`. It reads the file once, as MCP forbids a tool list that changes with calls. */
export function familiarAtStart(
  settings: CodeSettings,
  file: CacheFile<Learned>,
): (reachable: Context['surface']['reachable']) => string {
  const learned = file.read() ?? {};
  const memory = createShapeMemory({ read: () => learned, write() {} });
  const budget = { tokens: settings.familiarTokens, now: Date.now() };
  return (reachable) =>
    familiarTools(reachable.values(), learned, (tool) => toolView(reachable, memory).describe(tool), budget);
}
