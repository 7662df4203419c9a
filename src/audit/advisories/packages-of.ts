import type { ServerConfig } from '../../catalog/server-config.ts';

export type Ecosystem = 'npm' | 'PyPI' | 'docker';

/** Something that a server's command fetches and runs. */
export type Package = {
  ecosystem: Ecosystem;
  name: string;
  /** A version, range or tag as written; undefined when the newest is taken. */
  version?: string;
  /** The word of the command that names it, and how that word would name another version. */
  spec: string;
  versionMark: string;
  /** The command names a registry of its own, so the name may be private. */
  ownRegistry?: boolean;
};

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
      const name = written?.toLowerCase().replace(/[._-]+/g, '-');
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

/** The packages behind a server's command, through any wrapper such as `cmd /c`, `sh -c`, `env` or `op run --`. */
export function packagesOf(config: ServerConfig | undefined): Package[] {
  if (config?.type !== 'stdio') return [];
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
