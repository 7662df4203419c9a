import { propertiesOf, visitReachable } from '../../catalog/json-schema.ts';
import type { NamedTool } from '../../catalog/named-tool.ts';
import { declaredResult } from '../../catalog/result-schema.ts';
import { mergeShapes, shapeOf, type Shape } from '../../catalog/signature/shape-of.ts';
import type { JsonSchema } from '../../catalog/tool.ts';
import type { CacheFile } from '../../system/cache-file.ts';

/** For each tool: its last few different shapes as JSON, and when each of the last conversations first used it. */
export type Learned = Record<string, { shapes: string[]; uses: number[] }>;

export type ShapeMemory = {
  learn(tool: NamedTool, value: unknown, args: unknown): void;
  /** What the tool declares or, where that says little, what its results have shown. */
  returnsOf(tool: NamedTool): JsonSchema | undefined;
};

const kept = { shapes: 3, uses: 20, tools: 1000, shapeLength: 20_000 };
const saveEveryMs = 10_000;

export const learnedKey = ({ server, tool }: NamedTool): string => `${server}/${tool.name}`;

/** What one caller's results have looked like. With a `file` it outlasts the process, and is shared with others. */
export function createShapeMemory(file?: CacheFile<Learned>): ShapeMemory {
  const learned = file?.read() ?? {};
  const savedAt = new Map<string, number>();

  function save(key: string): void {
    const now = Date.now();
    // Another conversation's gateway may have written since.
    const { [key]: earlier, ...others } = file?.read() ?? {};
    const uses = [...(earlier?.uses ?? []), ...(savedAt.has(key) ? [] : [now])].slice(-kept.uses);
    const entries = [...Object.entries(others), [key, { ...learned[key]!, uses }] as const];
    file?.write(Object.fromEntries(entries.slice(-kept.tools)));
    savedAt.set(key, now);
  }

  return {
    learn(tool, value, args) {
      const key = learnedKey(tool);
      const known = (learned[key] ??= { shapes: [], uses: [] });
      const shape = isVague(declaredResult(tool.tool)) ? JSON.stringify(shapeOf(value, args)) : '';
      const isNew = shape !== '' && shape.length <= kept.shapeLength && !known.shapes.includes(shape);
      const isSettled = known.shapes.length === kept.shapes && Date.now() - (savedAt.get(key) ?? 0) < saveEveryMs;
      if (isNew) known.shapes = [...known.shapes, shape].slice(-kept.shapes);
      if (!savedAt.has(key) || (isNew && !isSettled)) save(key);
    },
    returnsOf(tool) {
      const declared = declaredResult(tool.tool);
      const shapes = isVague(declared) ? (learned[learnedKey(tool)]?.shapes ?? []) : [];
      return mergeShapes(shapes.map((shape) => JSON.parse(shape) as Shape)) ?? declared;
    },
  };
}

/** Frameworks declare `{result: string}` or a bare object for a tool whose author declared nothing. */
function isVague(schema: JsonSchema | undefined): boolean {
  let fields = 0;
  if (schema) visitReachable(schema, (part) => (fields += Object.keys(propertiesOf(part)).length));
  return fields <= 1;
}
