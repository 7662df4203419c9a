// Builds dist/ after `npm ci`, before `npm pack`, and when npm installs from a git URL.
//
// The rest is for `npm install -g URL`. npm prepares its temporary clone with a second install, which inherits `-g`.
// That one installs no build tools, and replaces the half-installed package with a link to the clone. npm then runs
// this script once more, unpacks the package, and deletes the clone.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const { env, platform } = process;
const npm = (args, cwd) => execSync(`npm ${args}`, { cwd, stdio: ['ignore', 'inherit', 'inherit'] });
const install = (which, cwd) =>
  npm(`ci ${which} --global=false --location=project --prefix . --ignore-scripts --no-audit --no-fund`, cwd);

function replaceLinkToClone() {
  const folder = join(env.npm_config_global_prefix ?? '', platform === 'win32' ? '' : 'lib', 'node_modules/mcptare');
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== realpathSync('.')) return;
  unlinkSync(folder);
  mkdirSync(folder);
  for (const file of ['package.json', 'package-lock.json']) copyFileSync(file, join(folder, file));
  install('--omit=dev', folder);
  unlinkSync(join(folder, 'package-lock.json'));
}

const isTemporaryClone = basename(process.cwd()).startsWith('git-clone');
if (isTemporaryClone && existsSync('dist')) replaceLinkToClone();
else {
  if (!existsSync('node_modules/tsdown')) install('--include=dev');
  npm('run build');
}
