import { expandVariables } from '../catalog/expand-variables.ts';
import type { ServerConfig } from '../catalog/server-config.ts';

const mask = '***';

const secretName =
  /secret|passw|passphrase|credential|cookie|authorization|signature|token(?!s|iz)|(?:api|access|private|license|account)_?key|(?:^|_)(?:key|pass|pwd|pat|auth|sig|dsn|jwt|bearer)(?:$|_)/;

/** Whether the name of a variable, flag, header or field says that its value is a secret. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').replace(/[^A-Za-z0-9]+/g, '_');
  return secretName.test(words.toLowerCase());
}

// Every pattern starts at a boundary or a fixed prefix, so that a long text takes linear time.
const knownKey =
  /(?<![\w-])(?:(?:sk|pk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|glsa_|xox[a-z]-|xapp-|ntn_|secret_|lin_api_|mcpt_|npm_|hf_|sbp_|figd_|tvly-|AIza|A[KS]IA|ATATT|ya29\.|eyJ(?=[\w-]{8,2000}\.))[\w.=-]{16,}/g;
const privateKey = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g;
const urlPassword = /(:\/\/[^\s:/@"']{0,256}:)([^\s/"']{1,512})(?=@)/g;
const credential = /\b((?:Bearer|Basic) +)((?=[a-z]*[^a-z\s.,:;"'])[\w.~+/=-]{6,})/g;
const assignedName = /(?<![\w.-])([\w.-]{1,80})(?:\\?["'])?[ \t]{0,8}[:=][ \t]{0,8}/g;
const flagName = /(?<![\w-])(--[\w-]{1,80})(?:["'],\s{0,80}| {1,8})(?!["']?-)/g;
const value =
  /"((?:[^"\\\n]|\\.){0,8192})"|'([^'\n]{0,8192})'|(?:\\")?((?:(?:Bearer|Basic|[Tt]oken) +)?(?:\$\{[^}\s]{0,200}\}|[^\s"'\\&,;{}[\]]+))/dy;
const wordLike = /(?<![\w+=-])[\w+=-]{20,}/g;
const reference = /^(?:\w+ )?\$\{[\w:]+(?::-)?\}$/;

/** Long, with digits scattered among letters: no name that a person would choose. */
function looksRandom(word: string): boolean {
  return (word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 4;
}

/** The values that follow a secret's name, as in `password=x`, `"apiKey": "x"` and `--token x`. */
function namedSpans(text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  for (const pattern of [assignedName, flagName]) {
    let covered = 0;
    for (const { 0: lead, 1: name = '', index } of text.matchAll(pattern)) {
      if (index < covered || !isSecretName(name)) continue;
      value.lastIndex = index + lead.length;
      const span = value.exec(text)?.indices?.slice(1).find(Boolean);
      if (!span) continue;
      covered = span[1];
      const found = text.slice(...span);
      if (!reference.test(found) && !/^(?:true|false|null|)$/.test(found)) spans.push(span);
    }
  }
  return spans.sort((a, b) => a[0] - b[0]);
}

/**
 * Hides the given secrets, and whatever looks like one or follows a secret's name. A `${VAR}` reference stays.
 *
 * @example redact('postgres://app:hunter2@db/main') // 'postgres://app:***@db/main'
 */
export function redact(text: string, secrets: readonly string[] = []): string {
  let known = text;
  for (const secret of secrets.toSorted((a, b) => b.length - a.length)) {
    if (secret) known = known.replaceAll(secret, mask);
  }
  known = known.replace(privateKey, mask);
  let result = '';
  let position = 0;
  for (const [start, end] of namedSpans(known)) {
    if (start >= position) result += known.slice(position, start) + mask;
    position = Math.max(position, end);
  }
  return (result + known.slice(position))
    .replace(urlPassword, (whole, lead: string, password: string) => (reference.test(password) ? whole : lead + mask))
    .replace(credential, `$1${mask}`)
    .replace(knownKey, mask)
    .replace(wordLike, (word) => (looksRandom(word) ? mask : word));
}

const notASecret =
  /^(?:[/~<]|\.\.?\/|[A-Z]:\\|\w+:\/\/|\$)|\$\{|your|example|change_?me|placeholder|xxx|\.\.\.|^[a-z]+$/i;

/** Whether a text surely holds a secret, and not a reference, a path or a placeholder. Stricter than `redact`. */
export function holdsSecret(written: string): boolean {
  const text = expandVariables(written, {});
  const named = namedSpans(text).map((span) => text.slice(...span).replace(/^(?:Bearer|Basic|[Tt]oken) +/, ''));
  const keys = [...text.matchAll(knownKey)].map(([key]) => key).filter((key) => /\d/.test(key));
  const passwords = [...text.matchAll(urlPassword)].map((match) => match[2] ?? '');
  const candidates = [...named.filter((found) => found.length >= 8 && /\d/.test(found)), ...keys, ...passwords];
  return text.search(privateKey) >= 0 || candidates.some((found) => !notASecret.test(found));
}

/** Everything in a server's config that may be a secret, in each spelling that the server might print. */
export function secretsOf(config: ServerConfig): string[] {
  const found =
    config.type === 'stdio'
      ? [...inValues(config.env), ...inArguments([config.command, ...config.args])]
      : config.type === 'openapi'
        ? [...inValues(config.headers), ...inText(config.document), ...inText(config.baseUrl ?? '')]
        : [...inValues(config.headers), ...inText(config.url), ...inText(config.headersHelper ?? '')];
  const spellings = found.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ s: secret }).toString().slice(2),
    new URLSearchParams(`s=${secret.replaceAll('&', '%26')}`).get('s') ?? '',
  ]);
  return [...new Set(spellings)].filter((secret) => secret.length >= 4).sort((a, b) => b.length - a.length);
}

/** A variable or header can hold a secret under any name, so only paths and short settings are let through. */
function inValues(values: Record<string, string>): string[] {
  return Object.entries(values).flatMap(([name, text]) => {
    const harmless = !isSecretName(name) && (text.length < 6 || /^(?:[/~]|\.\.?\/|[A-Z]:\\)/.test(text));
    return harmless || /^(?:true|false)$/i.test(text) ? [] : [text, ...inText(text)];
  });
}

function inArguments(args: string[]): string[] {
  return args.flatMap((arg, index) => {
    const flag = args[index - 1] ?? '';
    const [, name = '', assigned = ''] = /^([\w.-]+)=(.*)$/s.exec(arg) ?? [];
    // After -p comes a password, unless it is a port, a path or a package.
    const isShortSecret = /^-[pPk]$/.test(flag) && !/^[\d.:]+$|^[@/~.]|@(?:latest|[\d.]+)$/.test(arg);
    const followsFlag = /^-[\w-]+$/.test(flag) && !arg.startsWith('-') && (isShortSecret || isSecretName(flag));
    const isPlainName = /^(?![a-z]{20})[a-z_.:-]+$|\.\w{1,4}$/.test(arg) || /^(?:-e|--env)$/.test(flag);
    const isBareKey = /^(?!-)[^\s/\\@=]{8,}$/.test(arg) && !isPlainName;
    return [
      ...(followsFlag || isBareKey ? [arg] : []),
      ...(name && (!name.startsWith('-') || isSecretName(name)) ? inValues({ [name]: assigned }) : []),
      ...inText(arg),
    ];
  });
}

/** The secrets inside a URL, a header's value or a command line. */
function inText(text: string): string[] {
  const matches = (pattern: RegExp, group: number) => [...text.matchAll(pattern)].map((match) => match[group] ?? '');
  return [
    ...namedSpans(text).map((span) => text.slice(...span)),
    ...matches(urlPassword, 2),
    ...matches(/:\/\/([^\s:/@]{12,512})@/g, 1),
    ...matches(/[?&][\w.-]{1,80}=([^\s&#"']{8,})/g, 1),
    ...matches(/\b(?:Bearer|Basic|Token) +([^\s"']+)/gi, 1),
    ...matches(knownKey, 0),
    ...matches(wordLike, 0).filter(looksRandom),
  ];
}
