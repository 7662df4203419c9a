import { objectOf } from '../../catalog/json.ts';
import type { Flags, Hook, PermissionRule, SetupFile } from '../setup.ts';
import { contentOf } from './config-files.ts';
import { itemsOf, settingOf } from './read-settings.ts';

export function readRules(layers: SetupFile[], flags: Flags): PermissionRule[] {
  const managed = layers.filter((layer) => layer.source === 'managed');
  const onlyManaged = settingOf(managed, 'allowManagedPermissionRulesOnly')?.value === true;
  const written = (['deny', 'ask', 'allow'] as const).flatMap((behaviour) =>
    itemsOf(onlyManaged ? managed : layers, 'permissions', behaviour).flatMap(({ value, origin }) =>
      typeof value === 'string' ? Object.assign(origin, { behaviour, rule: value }) : [],
    ),
  );
  const flagged = (flags.disallowedTools ?? []).map((rule) => ({ source: 'flag', behaviour: 'deny', rule }) as const);
  const allowed = onlyManaged ? [] : (flags.allowedTools ?? []);
  return [...written, ...flagged, ...allowed.map((rule) => ({ source: 'flag', behaviour: 'allow', rule }) as const)];
}

export function readHooks(layers: SetupFile[]): Hook[] {
  const events = new Set(layers.flatMap((layer) => Object.keys(objectOf(contentOf(layer).hooks))));
  return [...events].flatMap((event) =>
    itemsOf(layers, 'hooks', event).map(({ value, origin }) => {
      const { matcher } = objectOf(value);
      return Object.assign(origin, { event, matcher: typeof matcher === 'string' ? matcher : undefined });
    }),
  );
}
