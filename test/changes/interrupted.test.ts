import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listChanges } from '../../src/changes/list-changes.ts';
import { undo } from '../../src/changes/undo.ts';
import { applyChange } from '../../src/changes/apply-change.ts';
import { planChange } from '../../src/changes/plan-change.ts';
import { bin } from '../support/paths.mjs';
import { protocolServer } from '../support/protocol-server.mjs';
import { scratch } from '../support/test-scratch.ts';

const install = ['install', '--client', 'cursor', '--force', '--yes'];
const interrupted = (s, how, args) =>
  s.exec('node', ['--import', join(import.meta.dirname, 'interrupt.mjs'), bin, ...args], { env: { INTERRUPT: how } });
const leftIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));

/** A killed process's locks lapse after ten seconds, which this spares the test. */
function ageLocks(s) {
  for (const lock of [s.home, s.project].flatMap(leftIn).filter((path) => path.endsWith('.lock')))
    utimesSync(lock, 0, 0);
}

test.each(['kill', 'full'])('%s at any write of a change leaves each file whole and undoable', async (how) => {
  const s = scratch();
  const file = s.write('~/.cursor/mcp.json', { mcpServers: { a: protocolServer('legacy') } });
  const before = s.read(file);
  await s.json(install);
  const after = s.read(file);
  await undo(s.host);
  const seen = new Set();
  for (let at = 1; ; at++) {
    const { code, signal, stderr } = await interrupted(s, `${how}:${at}`, install);
    expect([before, after]).toContain(s.read(file));
    seen.add(listChanges(s.host)[0]?.state);
    if (code === 0) break;
    if (how === 'kill') expect(signal).toBe('SIGKILL');
    else expect([code, stderr]).toEqual([2, expect.stringMatching(/disk (is full|has room)/)]);
    ageLocks(s);
    await undo(s.host);
    expect(s.read(file)).toBe(before);
    expect(leftIn(s.home).filter((path) => /mcptare-tmp|servers.cursor/.test(path))).toEqual([]);
  }
  expect(seen).toContain(how === 'kill' ? 'interrupted' : 'holds');
  expect(seen).toContain(undefined);
});

test('an undo that is killed at any write can be run again', async () => {
  const s = scratch();
  const files = [s.write('a.json', '{ }'), s.write('b.json', '{\t}')];
  for (let at = 1, code = null; code !== 0; at++) {
    await applyChange(s.host, planChange(files.map((file) => ({ file, op: 'set', path: ['a'], value: 1 }))), {
      label: 'fix',
    });
    ({ code } = await interrupted(s, `kill:${at}`, ['undo']));
    ageLocks(s);
    await undo(s.host);
    expect([files.map(s.read), readdirSync(s.project).filter((name) => !name.endsWith('.lock'))]).toEqual([
      ['{ }', '{\t}'],
      ['a.json', 'b.json'],
    ]);
  }
});
