import { isAbsolute } from 'node:path';
import { projectRootOf, realPath } from '../settings/find-paths.ts';

/** A project as Claude Code keys it: a repository with its subfolders and worktrees, or else one folder. */
export type Project = { name: string; includes(folder: string): boolean };

export function projectAt(cwd: string): Project {
  const name = projectRootOf(cwd);
  return { name, includes: (folder) => folder === cwd || projectNameOf(folder) === name };
}

export const projectNameOf = (folder: string): string =>
  isAbsolute(folder) ? projectRootOf(realPath(folder)) : folder;
