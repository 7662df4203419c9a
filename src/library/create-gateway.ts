import type { Gateway, GatewayOptions } from './gateway.ts';

/**
 * Many MCP servers as one, inside your own program.
 *
 * @example
 * const gateway = await createGateway({ servers: 'servers.json', mode: 'search' });
 * const found = await gateway.callTool('search_tools', { query: 'list open issues' });
 * await gateway.close();
 */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  return (await import('./embed-gateway.ts')).embedGateway(options);
}
