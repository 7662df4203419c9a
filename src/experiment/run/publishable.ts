import { redact, secretsOf } from '../../system/redact.ts';
import { inheritedSecrets } from '../../upstream/server-secrets.ts';
import type { Lab } from '../lab.ts';
import type { Arm } from '../plan/plan-arm.ts';

/** The start of an error's text, without secrets or the user's name. */
export function publishable(text: string, { host }: Lab, { servers, setup }: Arm): string {
  const secrets = [
    ...servers.flatMap(({ config }) => (config ? secretsOf(config) : [])),
    ...inheritedSecrets(setup.processEnv),
  ];
  return redact(text, secrets).replaceAll(host.home, '~').slice(0, 300);
}
