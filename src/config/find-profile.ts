import type { Profile } from '../catalog/profile.ts';
import { McptareError } from '../error.ts';
import type { Config } from './config-schema.ts';

export function findProfile({ profiles = {} }: Config, name: string): Profile {
  if (Object.hasOwn(profiles, name)) return profiles[name]!;
  const names = Object.keys(profiles).join(', ');
  throw new McptareError('unknown-profile', `There is no profile ${name}`, {
    hint: names ? `The profiles are: ${names}.` : 'Make one with `mcptare profile create`.',
  });
}
