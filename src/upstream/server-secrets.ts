import type { ServerConfig } from '../catalog/server-config.ts';
import type { Host } from '../system/host.ts';
import { isSecretName, secretsOf } from '../system/redact.ts';

/** Every secret that a server is given, and so could print: those of its config, and those that it inherits. */
export function serverSecrets(host: Host, config: ServerConfig): string[] {
  return [...secretsOf(config), ...inheritedSecrets(host.env)];
}

export function inheritedSecrets(env: Host['env']): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    value.length >= 8 && !value.startsWith('/') && isSecretName(name) ? [value] : [],
  );
}
