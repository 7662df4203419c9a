import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expose } from './expose.ts';
import { mayPass } from './filter.ts';

const catalogOf = (names, more = {}) => ({
  capabilities: { tools: {} },
  tools: names.map((name) => ({ name, inputSchema: { type: 'object' }, ...more })),
});
const namesIn = (servers, exposure = {}) =>
  expose(new Map(Object.entries(servers)), { mode: 'direct', ...exposure }).tools.map(({ name }) => name);

const pieces = (...units) =>
  fc.array(fc.constantFrom(...units), { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
const name = pieces('a', 'b', '_', '__', '.', 'é', 'x'.repeat(30));
const stack = fc
  .uniqueArray(fc.tuple(name, fc.uniqueArray(name)), { selector: ([server]) => server })
  .map((servers) => new Map(servers.map(([server, tools]) => [server, catalogOf(tools)])));
const patterns = fc.array(pieces('a', 'b', '__', '_', '.', '*'), { maxLength: 2 });
const filters = fc.array(fc.record({ allow: patterns, deny: patterns }, { requiredKeys: [] }), { maxLength: 2 });

test('every tool gets its own valid name of at most 64 characters', () => {
  fc.assert(
    fc.property(stack, (catalogs) => {
      const names = expose(catalogs, { mode: 'direct' }).tools.map((tool) => tool.name);
      expect(new Set(names).size).toBe([...catalogs.values()].flatMap(({ tools }) => tools).length);
      for (const one of names) expect(one).toMatch(/^[\w-]{1,64}$/);
    }),
  );
});

test('a filter only takes tools away, renames none, and needs no server that it would not start', () => {
  fc.assert(
    fc.property(stack, filters, (catalogs, levels) => {
      const all = expose(catalogs, { mode: 'search' }).reachable;
      for (const [offered, { server, tool }] of expose(catalogs, { mode: 'search', filters: levels }).reachable) {
        expect(all.get(offered).tool).toBe(tool);
        expect(mayPass(levels, server, true)).toBe(true);
      }
    }),
  );
});

test('a pattern reaches a tool by its name before it was mangled or shortened', () => {
  const long = `${'x'.repeat(70)}_delete`;
  const servers = { 'my.db': catalogOf(['a.b', 'a_b', long]) };
  expect(namesIn(servers, { filters: [{ deny: ['*_delete', 'my.db__a_b'] }] })).toEqual(['my_db__a_b']);
  expect(namesIn({ s: catalogOf(['a.b', 'a_b']) })).toEqual([expect.stringMatching(/^s__a_b_\w{7}$/), 's__a_b']);
});

test('roles add up, and levels narrow', () => {
  const servers = { a: catalogOf(['x', 'y']), b: catalogOf(['x']) };
  const roles = { anyOf: [{ servers: ['b'] }, { allow: ['a__*'], deny: ['*__x'] }] };
  expect(namesIn(servers, { filters: [roles] })).toEqual(['a__y', 'b__x']);
  expect(namesIn(servers, { filters: [roles, { servers: ['a'] }] })).toEqual(['a__y']);
  expect(namesIn(servers, { filters: [{ anyOf: [] }] })).toEqual([]);
});

test('direct mode keeps every field, and compacts only when asked', () => {
  const inputSchema = { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' };
  const more = { inputSchema, annotations: { destructiveHint: true }, icons: [], _meta: { own: 1 } };
  const catalogs = new Map([['a', catalogOf(['x'], more)]]);
  expect(expose(catalogs, { mode: 'direct' }).tools).toEqual([{ name: 'a__x', ...more }]);
  expect(expose(catalogs, { mode: 'direct', compact: true }).tools[0].inputSchema).toEqual({ type: 'object' });
});
