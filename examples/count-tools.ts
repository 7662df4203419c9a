// node count-tools.ts: what a tool's definition costs, on two families of models.
import { countTools } from 'mcptare';

const tools = [
  {
    name: 'get_weather',
    description: 'Get the current weather in a city.',
    inputSchema: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
  },
];

for (const model of ['claude-opus-5-6', 'claude-sonnet-4-6']) {
  const { tokens, basis } = await countTools(tools, { model });
  console.log(`${model}: ${tokens} tokens, ${basis}`);
}
