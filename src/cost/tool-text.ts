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

type Open = { container: Record<string, unknown>; keys: string[] | undefined; length: number; done: number };

/** JSON with sorted keys and a space after each separator. It keeps its own stack, so that no depth is too much. */
function sortedJson(root: object): string {
  const parents: Open[] = [];
  let open: Open | undefined = opened(root);
  let json = '{';
  while (open) {
    const { container, keys, length, done }: Open = open;
    if (done === length) {
      json += keys ? '}' : ']';
      open = parents.pop();
      continue;
    }
    open.done++;
    const value = keys ? container[keys[done]!] : container[done];
    json += (done > 0 ? ', ' : '') + (keys ? `${quoted(keys[done]!)}: ` : '');
    if (typeof value === 'object' && value !== null) {
      parents.push(open);
      open = opened(value);
      json += open.keys ? '{' : '[';
    } else json += typeof value === 'string' ? quoted(value) : (JSON.stringify(value) ?? 'null');
  }
  return json;
}

function opened(value: object): Open {
  const container = value as Open['container'];
  const keys = Array.isArray(value)
    ? undefined
    : Object.keys(container)
        .filter((key) => container[key] !== undefined)
        .sort();
  return { container, keys, length: (keys ?? (value as unknown[])).length, done: 0 };
}

function quoted(text: string): string {
  return /[^ !#-[\]-\uD7FF]/.test(text) ? JSON.stringify(text) : `"${text}"`;
}
