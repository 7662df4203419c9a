import { basename } from 'node:path';
import type { ServerConfig, StdioServer } from '../../catalog/server-config.ts';
import type { SetupServer } from '../../claude-code/setup.ts';
import { installedPackage } from './installed-package.ts';
import { pypiName, type Package } from './package.ts';

export type Runner = { config?: ServerConfig } & Pick<SetupServer, 'program'>;

type Launcher = {
  starts: RegExp;
  /** Options that name the package, in place of the first plain word. */
  naming?: RegExp;
  takesValue: RegExp;
  parse(spec: string, isOptionValue: boolean): Omit<Package, 'spec'> | undefined;
};

const LAUNCHERS: Launcher[] = [
  {
    starts: /^(npx|pnpx|bunx|(pnpm|yarn) dlx|npm (exec|x)|bun x) /,
    naming: /^(-p|--package)$/,
    takesValue: /^(-[cw]|--(call|registry|cache|prefix|userconfig|loglevel|node-options|workspace|shell|before))$/,
    parse(spec) {
      const [, name, version] = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@([\w.+^~<>=* |-]+))?$/.exec(spec) ?? [];
      return name ? { ecosystem: 'npm', name, version, versionMark: '@' } : undefined;
    },
  },
  {
    starts: /^(uvx|uv tool run|pipx run) /,
    naming: /^--(from|spec)$/,
    takesValue:
      /^(-[bcCfiPpw]|--(with(-\w+)?|python|((default|extra)-)?index(-url|-strategy)?|find-links|env-file|directory|project|constraints?|overrides|prerelease|resolution|exclude-newer|(refresh|upgrade|reinstall)-package|cache-dir|config-file|pip-args))$/,
    parse(spec, isOptionValue) {
      const [, written, version] =
        /^(\w[\w.-]*)(?:\[[\w, -]*\])?(?:(?:@|===?)([\w.*+]+)|[<>~!][\w.,<>=!* ]+)?$/.exec(spec) ?? [];
      const name = written && pypiName(written);
      const versionMark = isOptionValue || spec.includes('==') ? '==' : '@';
      return name ? { ecosystem: 'PyPI', name, version, versionMark } : undefined;
    },
  },
  {
    starts: /^(docker|podman) (container )?run /,
    // Nearly every option takes a value, so the few that do not are listed.
    takesValue:
      /^(?!(-[itdPq]+|-[a-z].+|--(rm|init|interactive|tty|detach|privileged|read-only|quiet|publish-all|no-healthcheck|sig-proxy))$)/,
    parse(spec) {
      const [, name, version] =
        /^(?:docker\.io\/)?([\w.-]+(?::\d+(?=\/))?[\w./-]*)(?::([\w.-]+))?(?:@sha256:\w+)?$/.exec(spec) ?? [];
      return name ? { ecosystem: 'docker', name, version, versionMark: ':' } : undefined;
    },
  },
];

const OWN_REGISTRY = /^(--registry|--((default|extra)-)?index(-url)?|npm_config_registry|(uv|pip)_\w*index\w*)(=|$)/i;

/** The packages that a server's command fetches or, if none, the installed one that it runs. */
export function packagesOf({ config, program }: Runner): Package[] {
  if (config?.type !== 'stdio') return [];
  const fetched = fetchedPackages(config);
  // A launcher is a package too, but not the server's.
  if (fetched.length > 0 || !program || /^(np[mx]|pnp[mx]|yarn|uvx?|pipx)\b/.test(basename(program.file)))
    return fetched;
  return [installedPackage(program, config.args) ?? []].flat();
}

/** It looks through any wrapper such as `cmd /c`, `sh -c`, `env` or `op run --`. */
function fetchedPackages(config: StdioServer): Package[] {
  const words = [config.command, ...config.args].flatMap((word, index, all) =>
    /^(\/[ck]|-l?c|-command)$/i.test(all[index - 1] ?? '') ? word.split(/["'\s]+/).filter(Boolean) : word,
  );
  const ownRegistry = [...words, ...Object.keys(config.env)].some((word) => OWN_REGISTRY.test(word));
  return words.flatMap((word, index) => {
    const program = word
      .split(/[\\/]/)
      .at(-1)!
      .toLowerCase()
      .replace(/\.(cmd|exe|ps1)$/, '');
    const line = `${[program, ...words.slice(index + 1, index + 3)].join(' ')} `;
    return LAUNCHERS.flatMap((launcher) => {
      const start = launcher.starts.exec(line)?.[0];
      const found = start && launched(launcher, words.slice(index + start.trim().split(' ').length));
      return found ? { ...found, ...(ownRegistry && { ownRegistry }) } : [];
    });
  });
}

function launched({ naming, takesValue, parse }: Launcher, args: string[]): Package | undefined {
  const packageIn = (spec: string, isOptionValue: boolean): Package | undefined => {
    const parsed = parse(spec, isOptionValue);
    return parsed && { ...parsed, spec };
  };
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    if (!word.startsWith('-')) return packageIn(word, false);
    const [option = '', ...value] = word.split('=');
    if (naming?.test(option)) return packageIn(value.join('=') || (args[index + 1] ?? ''), true);
    if (value.length === 0 && takesValue.test(option)) index++;
  }
  return undefined;
}
