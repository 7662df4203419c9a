import type { ServerConfig } from '../catalog/server-config.ts';
import type { Host } from '../system/host.ts';
import { isSecretName, secretsOf } from '../system/redact.ts';

/** Every secret that a server is given, and so could print: those of its config, and those that it inherits. */
export function serverSecrets(host: Host, config: ServerConfig): string[] {
  const inherited = Object.entries(host.env).flatMap(([name, value = '']) =>
    value.length >= 8 && !value.startsWith('/') && isSecretName(name) ? [value] : [],
  );
  return [...secretsOf(config), ...inherited];
}
