// node embed-gateway.ts: the servers of ./servers.json inside an agent of your own. It needs a memory server there.
import { createGateway } from 'mcptare';

const gateway = await createGateway({ servers: 'servers.json', mode: 'search', deny: ['*__delete_*'] });
try {
  // Offer these to a model, and pass its calls on.
  const tools = await gateway.listTools();
  console.log(tools.map(({ name }) => name).join(', '));

  const found = await gateway.callTool('search_tools', { query: 'read the knowledge graph', limit: 1 });
  console.log(found.content[0]?.text);

  const graph = await gateway.callTool('call_tool', { name: 'memory__read_graph' });
  console.log(graph.content[0]?.text);
} finally {
  await gateway.close();
}
