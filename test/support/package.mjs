import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from './paths.mjs';

const exec = promisify(execFile);

/** npm keeps its user's registry and cache, but not the settings of the `npm test` that may be running. */
async function npm(cwd, ...args) {
  const inherited = /^npm_(?!config_(registry|cache|userconfig)$)|^NODE_ENV$/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  env.PATH = env.PATH.replace(/[^:]*node_modules\/\.bin:/g, '');
  return (await exec('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env })).stdout;
}

/** The checkout as it is now, committed to a repository of its own. It gives that repository's URL. */
export async function gitUrl(scratch) {
  const folder = await copyOfCheckout(join(scratch.root, 'repository'));
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-qm', 'All']])
    await exec('git', args, { cwd: folder, env: scratch.env });
  return `git+file://${folder}`;
}

/** What `npm pack` makes. It packs a copy, because npm 10 would rebuild dist/ under the other tests. */
export async function pack(scratch) {
  const folder = await copyOfCheckout(join(scratch.root, 'packed'));
  cpSync(join(root, 'dist'), join(folder, 'dist'), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  const output = await npm(folder, 'pack', '--ignore-scripts');
  return join(folder, output.trim().split('\n').at(-1));
}

/** Installs into a new project, or globally under a new prefix. It gives the folder and the `mcptare` in it. */
export async function install(scratch, what, { name, global = false, args = [] }) {
  const folder = join(scratch.root, name);
  mkdirSync(folder);
  if (!global) writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await npm(folder, 'install', ...(global ? ['--global', '--prefix', folder] : []), ...args, what);
  return { folder, command: join(folder, global ? 'bin' : 'node_modules/.bin', 'mcptare') };
}

async function copyOfCheckout(folder) {
  const { stdout } = await exec('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: root });
  for (const file of stdout.split('\0'))
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  return folder;
}
