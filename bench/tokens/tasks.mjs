// Five tasks on servers that all three stacks have. The results are made up, and stand-ins give them only to these calls.

const requests = [];
for (let index = 0; JSON.stringify(requests).length < 40_000; index++) {
  const path = ['api/cart', 'api/products', 'static/app.js', 'static/logo.svg', 'api/reviews'][index % 5];
  requests.push({
    method: index % 7 ? 'GET' : 'POST',
    url: `https://shop.example/${path}?page=${index}`,
    status: index === 217 ? 503 : 200,
    durationMs: 20 + ((index * 37) % 400),
    bytes: 300 + ((index * 7919) % 90_000),
  });
}
const listRequests = 'await tools.playwright.browser_network_requests({ static: true })';

const page = (number) => `https://shop.example/orders?cursor=${(number * 2654435761).toString(36)}`;
const pages = Array.from({ length: 10 }, (_, index) => ({
  tool: 'playwright__browser_navigate',
  input: { url: index === 0 ? page(0) : { $from: 'next' } },
  result: {
    title: `Orders, page ${index + 1}`,
    oldest: `order-${9000 - index * 50}`,
    next: index < 9 ? page(index + 1) : null,
  },
}));

export const tasks = [
  { name: 'no MCP use', prompt: 'What does "tare" mean?' },
  {
    name: 'one small call',
    prompt: 'Which schemas does the database have?',
    search: ['list database schemas'],
    steps: [{ tool: 'postgres-mcp-pro__list_schemas', result: 'public, billing, audit' }],
    check: { contains: 'billing' },
  },
  {
    name: 'three independent calls',
    prompt:
      "Find Hono's documentation id, list the tables of the public schema, and show the browser's console errors.",
    search: ['find library documentation id; list tables in a schema; browser console errors'],
    steps: [
      [
        {
          tool: 'context7__resolve-library-id',
          input: { libraryName: 'hono', query: 'routing' },
          result: '/honojs/hono',
        },
        { tool: 'postgres-mcp-pro__list_objects', input: { schema_name: 'public' }, result: 'orders, customers' },
        { tool: 'playwright__browser_console_messages', input: { level: 'error' }, result: 'TypeError: cart is null' },
      ],
    ],
    check: { contains: 'cart is null' },
  },
  {
    name: 'a 40 KB result',
    prompt: "Which of the page's network requests failed?",
    search: ['browser network requests'],
    steps: [{ tool: 'playwright__browser_network_requests', input: { static: true }, result: requests }],
    peek: `return JSON.stringify(${listRequests}).slice(0, 500);`,
    code: `return (${listRequests}).filter((request) => request.status >= 400);`,
    check: { contains: 'page=217' },
  },
  {
    name: 'ten dependent calls',
    prompt: `Follow the pages from ${page(0)} to the last. Which is the oldest order?`,
    search: ['browser navigate to url'],
    steps: pages,
    peek: `return tools.playwright.browser_navigate({ url: '${page(0)}' });`,
    code: `let page = { next: '${page(0)}' };
while (page.next) page = await tools.playwright.browser_navigate({ url: page.next });
return page.oldest;`,
    check: { contains: 'order-8550' },
  },
];
