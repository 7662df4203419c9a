#!/usr/bin/env node
// CommonJS, so that the status line is drawn without starting the module loader.
const [command, ...args] = process.argv.slice(2);
if (command !== 'statusline' || !require('../dist/quick-status-line.cjs').drawQuickly(args)) import('../dist/main.js');
