import fc from 'fast-check';
import { expect, it } from 'vitest';
import { toolText } from './tool-text.ts';

it('sorts keys, spaces separators and leaves an empty description out', () => {
  const tool = { name: 'é', description: '', input_schema: { b: [1, {}], 10: null, 9: [], a: undefined } };
  const layout = (name) =>
    `<function>{"name": "${name}", "parameters": {"10": null, "9": [], "b": [1, {}]}}</function>\n`;
  expect(toolText(tool, { escapesUnicode: false })).toBe(layout('é'));
  expect(toolText(tool, { escapesUnicode: true })).toBe(layout('\\u00e9'));
});

it('loses nothing of any schema', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), fc.boolean(), (json, escapesUnicode) => {
      const input_schema = JSON.parse(JSON.stringify({ any: JSON.parse(json) }));
      const text = toolText({ name: 'a', input_schema }, { escapesUnicode });
      expect(JSON.parse(text.slice('<function>'.length, -'</function>\n'.length)).parameters).toEqual(input_schema);
    }),
  );
});
