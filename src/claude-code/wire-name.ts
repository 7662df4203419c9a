/** A server's or tool's name as it appears in a wire name. */
export function mangle(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

/** What the wire name of each of a server's tools starts with. */
export function wirePrefix(server: string): string {
  // Only the names of claude.ai connectors have their underscores collapsed and trimmed.
  const name = server.startsWith('claude.ai ') ? mangle(server).replace(/_+/g, '_').replace(/_$/, '') : mangle(server);
  return `mcp__${name}__`;
}

/** The name that the model sees, and that permission rules must use. */
export function wireName(server: string, tool: string): string {
  return wirePrefix(server) + mangle(tool);
}
