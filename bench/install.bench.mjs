import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { install, pack } from '../test/support/package.mjs';
import { createScratch } from '../test/support/scratch.mjs';
import { row } from './harness.mjs';

function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0) / 1e6;
}

export async function measure() {
  const scratch = createScratch();
  try {
    const tarball = await pack(scratch);
    const installed = async (name, ...args) => megabytesIn((await install(scratch, tarball, { name, args })).folder);
    return [
      row('The tarball', statSync(tarball).size / 1e6, 'MB'),
      row('Installed, with all dependencies', await installed('all'), 'MB'),
      row(
        "Installed with `--omit=optional`, which leaves out the team gateway's SQLite",
        await installed('less', '--omit=optional'),
        'MB',
      ),
    ];
  } finally {
    scratch.remove();
  }
}
