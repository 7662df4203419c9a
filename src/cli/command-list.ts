import type { Command } from 'commander';

/** What each file in `commands/` exports: it adds its options, examples and action to the command that it is given. */
export type CommandModule = { define(command: Command): void };

/** Every command under its heading in `--help`. Only the one that runs is loaded. */
export const commandList: Record<string, Record<string, string>> = {
  'Measure:': {
    audit: 'Show what each MCP server costs, why, and what to do (the default)',
    demo: 'Audit a built-in sample home',
    count: 'Count the tokens of a tool list or a running server',
    usage: 'Show requests, calls, result tokens and money from history',
    doctor: 'Say whether tools are deferred, what decided it, and what is broken',
    experiment: 'Compare setups on the real Claude Code',
    statusline: "Print a line for Claude Code's status bar",
    report: "Merge teammates' audits into one page",
  },
  'Prune:': {
    fix: 'Apply the advice',
    undo: 'Take back the last change',
    check: 'Hold a token budget in CI',
    profile: 'Manage named sets of servers and tools',
    run: 'Start Claude Code with a profile',
  },
  'Gateway:': {
    serve: 'Serve many MCP servers as one',
    install: 'Put the gateway in front of a client',
    login: 'Sign in to a remote server',
    types: "Write the TypeScript types of the gateway's tools",
    exec: "Run a script against the gateway's tools",
    keys: "Manage a team gateway's virtual keys",
    log: "Filter and export a team gateway's audit log",
  },
};
