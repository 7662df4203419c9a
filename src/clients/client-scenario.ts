import type { Catalog } from '../catalog/catalog.ts';
import { toApiTool } from '../catalog/tool.ts';
import type { Model } from '../cost/model.ts';
import type { Scenario, ScenarioServer, ScenarioTool } from '../cost/scenario.ts';
import { clients } from './clients.ts';
import type { ClientSetup } from './read-client.ts';

/** What a client sends for these servers, under its own tool filters. Its prompt and own tools are unknown, and left out. */
export function clientScenario(setup: ClientSetup, catalogs: ReadonlyMap<string, Catalog>, model: Model): Scenario {
  const enabled = setup.deferral === 'deferred';
  return {
    model: model.id,
    window: model.window,
    toolSearch: { enabled, cause: 'default', reason: setup.deferralNote, blockers: [] },
    servers: [...catalogs].map(([name, catalog]) => serverOf(setup, name, catalog)),
    builtins: [],
    fixed: { system: 0, search: 0, instructionsHeader: 0, basis: 'estimated' },
  };
}

function serverOf(setup: ClientSetup, name: string, catalog: Catalog): ScenarioServer {
  const { includeTools, excludeTools } = setup.servers.find((server) => server.name === name) ?? {};
  const defers = setup.deferral === 'deferred';
  const tools = catalog.tools.map((tool): ScenarioTool => {
    const wireName = clients[setup.name].wireName(name, tool.name);
    const known = { name: tool.name, wireName, definition: { ...toApiTool(tool), name: wireName } };
    if (excludeTools?.includes(tool.name) || includeTools?.includes(tool.name) === false)
      return { ...known, loading: 'removed', cause: 'denied', announced: false };
    if (!defers) return { ...known, loading: 'upfront', cause: 'tool-search-off', announced: false };
    return { ...known, loading: 'deferred', cause: 'tool-search', announced: setup.announcesTools ?? false };
  });
  const heading = defers ? `- ${name}\n` : '';
  return { name, tools, instructions: heading + (catalog.instructions ?? '') || undefined };
}
