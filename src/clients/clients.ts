import type { OtherClient } from '../catalog/client-names.ts';
import { claudeDesktop } from './claude-desktop.ts';
import type { Client } from './client.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { geminiCli } from './gemini-cli.ts';
import { vscode } from './vscode.ts';
import { windsurf } from './windsurf.ts';

export const clients: Record<OtherClient, Client> = {
  'claude-desktop': claudeDesktop,
  cursor,
  vscode,
  windsurf,
  codex,
  'gemini-cli': geminiCli,
};
