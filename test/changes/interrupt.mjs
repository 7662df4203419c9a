// Preloaded into mcptare: at the Nth call that changes the disk, it kills the process or fails as a full disk would.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [how, at] = process.env.INTERRUPT.split(':');
let calls = 0;
for (const name of how === 'kill' ? ['writeFileSync', 'renameSync', 'rmSync'] : ['writeFileSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++calls < Number(at)) return real(...args);
    if (how === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };
}
syncBuiltinESMExports();
