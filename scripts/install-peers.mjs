// Installs the real programs that tests and benchmarks run against, unless this lockfile's are already there.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const folder = new URL('../test/peers/', import.meta.url);
const stamp = new URL('node_modules/.installed-lock.json', folder);
const lock = readFileSync(new URL('package-lock.json', folder), 'utf8');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lock) {
  // Not `npm ci`: it refuses a lockfile that lacks ccusage's optional binaries for other platforms.
  execSync('npm install --no-save', { cwd: folder, stdio: 'inherit' });
  writeFileSync(stamp, lock);
}
