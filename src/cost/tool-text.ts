import type { ApiTool } from '../catalog/tool.ts';
import type { Model } from './model.ts';

/** A tool definition as the API lays it out for the model. */
export function toolText(tool: ApiTool, { escapesUnicode }: Pick<Model, 'escapesUnicode'>): string {
  const json = sortedJson({
    description: tool.description || undefined,
    name: tool.name,
    parameters: tool.input_schema,
  });
  return `<function>${escapesUnicode ? json.replace(/[\u007F-\uFFFF]/g, escaped) : json}</function>\n`;
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** JSON with sorted keys and a space after each separator. It keeps its own stack, so that no depth is too much. */
function sortedJson(root: object): string {
  let json = '';
  // Text that is ready to append, or a container that is still to open; the last comes first.
  const pending: (string | object)[] = [root];
  const push = (value: unknown): number =>
    pending.push(typeof value === 'object' && value !== null ? value : (JSON.stringify(value) ?? 'null'));
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === 'string') json += next;
    else if (Array.isArray(next)) {
      json += '[';
      pending.push(']');
      for (let index = next.length - 1; index >= 0; index--) {
        push(next[index]);
        if (index > 0) pending.push(', ');
      }
    } else {
      const fields = next as Record<string, unknown>;
      const keys = Object.keys(fields).filter((key) => fields[key] !== undefined);
      json += '{';
      pending.push('}');
      keys.sort();
      for (let key = keys.pop(); key !== undefined; key = keys.pop()) {
        push(fields[key]);
        pending.push(`${keys.length > 0 ? ', ' : ''}${JSON.stringify(key)}: `);
      }
    }
  }
  return json;
}
