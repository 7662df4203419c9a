import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import pg from 'pg';

const installed = '/usr/lib/postgresql';
const program = (name) => join(installed, readdirSync(installed).at(-1), 'bin', name);

export const hasPostgres = existsSync(installed) && existsSync(program('postgres'));

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A PostgreSQL cluster of its own, in a temporary folder and on a free loopback port. */
export async function startPostgres() {
  // PostgreSQL refuses to run as root, and root's own TMPDIR may be closed to others.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const folder = mkdtempSync(join(user.uid ? '/tmp' : tmpdir(), 'mcptare-postgres-'));
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' } };
  execFileSync(program('initdb'), ['-D', 'data', '-U', 'test', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);
  const port = await freePort();
  const urlOf = (name) => `postgres://test:database-password@127.0.0.1:${port}/${name}`;
  let server;
  let databases = 0;

  async function start() {
    const args = ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', '', '-c', 'shared_buffers=16MB'];
    server = spawn(program('postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    await new Promise((resolve, reject) => {
      createInterface(server.stderr).on('line', (line) =>
        line.includes('ready to accept') ? resolve() : (said = line),
      );
      server.on('close', () => reject(new Error(`PostgreSQL did not start: ${said}`)));
    });
  }
  /** An immediate shutdown, which is a crash to its clients and needs recovery at the next start. */
  async function stop() {
    if (server.exitCode !== null || server.signalCode !== null) return;
    server.kill('SIGQUIT');
    await once(server, 'close');
  }
  async function query(url, text) {
    const client = new pg.Client(url);
    await client.connect();
    return client.query(text).finally(() => client.end());
  }

  await start();
  return {
    start,
    stop,
    /** The URL of a new, empty database. */
    async database(options = '') {
      const name = `test${++databases}`;
      await query(urlOf('postgres'), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async remove() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
