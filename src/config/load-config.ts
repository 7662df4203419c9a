import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Host } from '../system/host.ts';
import { readText } from '../system/read-text.ts';
import type { Config } from './config-schema.ts';

export function userConfigFile(host: Host): string {
  return host.env.MCPTARE_CONFIG ? resolve(host.cwd, host.env.MCPTARE_CONFIG) : join(host.dirs.config, 'config.json');
}

/** The nearest `.mcptare.json` up to the repository's root, or where a new one belongs. */
export function projectConfigFile(host: Host): string {
  for (let folder = host.cwd; folder !== dirname(folder); folder = dirname(folder)) {
    const file = join(folder, '.mcptare.json');
    if (existsSync(file) || existsSync(join(folder, '.git'))) return file;
  }
  return join(host.cwd, '.mcptare.json');
}

/** The user's config together with the project's. Of two profiles with one name, the user's own wins. */
export async function loadConfig(host: Host, { withProject = true } = {}): Promise<Config> {
  const user = await readConfig(userConfigFile(host), 'configSchema', Boolean(host.env.MCPTARE_CONFIG));
  const project = withProject ? await readConfig(projectConfigFile(host), 'projectConfigSchema') : {};
  return {
    ...user,
    profiles: { ...project.profiles, ...user.profiles },
    silence: [...(project.silence ?? []), ...(user.silence ?? [])],
  };
}

async function readConfig(
  file: string,
  schema: 'configSchema' | 'projectConfigSchema',
  required = false,
): Promise<Config> {
  const text = required || existsSync(file) ? readText(file) : '';
  if (text.trim() === '') return {};
  // Most users have no config, and are spared the validator's start-up.
  const [schemas, { parseJson }, { validate }] = await Promise.all([
    import('./config-schema.ts'),
    import('../system/parse-json.ts'),
    import('../system/validate.ts'),
  ]);
  return validate(schemas[schema], parseJson(text, file, { lenient: true }), file);
}
