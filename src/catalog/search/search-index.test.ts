import { expect, it } from 'vitest';
import { nearNames } from './near-names.ts';
import { usualLimit } from './needs-in.ts';
import { createSearchIndex } from './search-index.ts';

const entries = [
  ['github', 'listPullRequests', 'Lists them for a repository.'],
  ['github', 'delete_branch', 'Deletes a branch.'],
  ['gitlab', 'delete_branch', 'Deletes a branch.'],
  ['vault', 'keyvault-read', 'Reads a secret.', { rotation: { enum: ['quarterly'] } }],
  ['hotel', 'reserver', 'Réserve une chambre à l’hôtel.'],
  ['tenki', 'yohou', '東京の天気予報を取得します'],
  ['__proto__', 'constructor', 'Builds scaffolding.'],
].map(([server, name, description, properties]: any) => ({
  name: `${server}__${name}`,
  server,
  tool: { name, description, inputSchema: { properties } },
}));
const index = createSearchIndex(entries);
const search = (query, options = {}) => index.search(query, { limit: 5, ...options }).map(({ name }) => name);

it.each([
  ['pull request', 'github__listPullRequests'],
  ['PRs', 'github__listPullRequests'],
  ['repo', 'github__listPullRequests'],
  ['repositroy', 'github__listPullRequests'],
  ['gitlab remove', 'gitlab__delete_branch'],
  ['key vault', 'vault__keyvault-read'],
  ['pullrequest', 'github__listPullRequests'],
  ['quarterly', 'vault__keyvault-read'],
  ['RESERVE hotel', 'hotel__reserver'],
  ['天気', 'tenki__yohou'],
  ['rm github', 'github__delete_branch'],
  ['constructor', '__proto____constructor'],
])('finds "%s"', (query, name) => expect(search(query)[0]).toBe(name));

it('finds nothing for nothing', () => {
  for (const query of ['', 'the', '???', 'zebra']) expect(search(query)).toEqual([]);
  expect(createSearchIndex([]).search('branch', { limit: 5 })).toEqual([]);
});

it('puts tools that are named in full first', () => {
  expect(search('select:tenki__yohou,gitlab__delete_branch')).toEqual(['tenki__yohou', 'gitlab__delete_branch']);
});

it.each(['delete branch; hotel room', 'delete branch, hotel room'])('takes turns among the needs in "%s"', (query) => {
  expect(search(query)).toEqual(['github__delete_branch', 'hotel__reserver', 'gitlab__delete_branch']);
});

it('has room for every need and every full name', () => {
  const names = Array.from({ length: 7 }, (_, n) => `a__t${n}`);
  expect(['a b', 'a; b', 'a;b;c;d;e;f', `select:${names}`].map(usualLimit)).toEqual([5, 5, 6, 7]);
});

it('never shows what the filter hides, even by name', () => {
  expect(search('gitlab__delete_branch', { filter: ({ server }) => server !== 'gitlab' })).toEqual([
    'github__delete_branch',
  ]);
});

it('lets past use decide a tie, and no more', () => {
  const prior = ({ server }) => (server === 'github' ? 0 : 1000);
  expect(search('delete branch')[0]).toBe('github__delete_branch');
  expect(search('delete branch', { prior })).toEqual(['gitlab__delete_branch', 'github__delete_branch']);
  expect(search('github delete branch', { prior })[0]).toBe('github__delete_branch');
});

it('reads only the start of a huge query', () => {
  expect(search(`secret ${'x '.repeat(1e6)} branch`)).toEqual(['vault__keyvault-read']);
});

it.each(['list_pull_requests', 'github__listPulRequests', 'pull_requests_list', 'mcp__github__listPullRequests'])(
  'suggests a name for %s',
  (typed) => expect(nearNames(typed, entries)[0]?.name).toBe('github__listPullRequests'),
);

it('suggests a tool for the same thing before one for the same action', () => {
  const tools = ['create_gist', 'issue_write'].map((name) => ({
    name: `a__${name}`,
    server: 'a',
    tool: { name, inputSchema: {} },
  }));
  expect(nearNames('a__create_issue', tools).map(({ name }) => name)).toEqual(['a__issue_write']);
});

it.each(['make_coffee', 'hotel__nope'])('suggests nothing for %s', (typed) =>
  expect(
    nearNames(typed, [...entries, { name: 'hotel__ping', server: 'hotel', tool: { name: 'ping' } }] as any),
  ).toEqual([]),
);

it('takes 10 needs, and searches more as one', () => {
  expect([10, 11].map((count) => usualLimit('branch;'.repeat(count)))).toEqual([10, 5]);
});

it('indexes 8,000 characters of a description, and parameters 5 levels deep', () => {
  const nested = (names) => (names.length > 0 ? { properties: { [names[0]]: nested(names.slice(1)) } } : {});
  const inputSchema = nested(['apple', 'banana', 'cherry', 'damson', 'elder', 'guava']);
  const tool = { name: 'b', description: `${'a '.repeat(3995)}walrus     zebra`, inputSchema };
  const long = createSearchIndex([{ name: 'a__b', server: 'a', tool }]);
  const isFound = (word) => long.search(word, { limit: 1 }).length > 0;
  expect(['walrus', 'zebra', 'damson', 'elder', 'guava'].filter(isFound)).toEqual(['walrus', 'damson', 'elder']);
});
