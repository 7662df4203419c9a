import { existsSync, realpathSync, statSync } from 'node:fs';
import envPaths from 'env-paths';
import { McptareError } from '../error.ts';
import type { Host } from '../system/host.ts';

/** The real machine, seen from `project` or else the current folder. */
export function currentHost(project?: string): Host {
  const variable = process.platform === 'win32' ? 'USERPROFILE' : 'HOME';
  const home = process.env[variable];
  // Guessing a home could audit, or edit, somebody else's config.
  if (!home)
    throw new McptareError('no-home', `${variable} is not set`, { hint: `Set ${variable} to your home folder.` });
  if (project !== undefined && !(existsSync(project) && statSync(project).isDirectory())) {
    throw new McptareError('no-project', `There is no folder ${project}`, {
      hint: 'Give --project an existing folder.',
    });
  }
  const paths = envPaths('mcptare', { suffix: '' });
  return {
    home,
    cwd: realpathSync(project ?? '.'),
    env: { ...process.env },
    platform: process.platform,
    dirs: { config: paths.config, cache: paths.cache, state: paths.data },
  };
}
