import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { defineConfig, type UserConfig } from 'tsdown';
import { rawText } from './scripts/build/raw-text.ts';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map(
  (file) => `src/${file.replaceAll('\\', '/')}`,
);
const entries = (pattern: RegExp, suffix = '') =>
  Object.fromEntries(
    sources.filter((file) => pattern.test(file)).map((file) => [basename(file, '.ts') + suffix, file]),
  );

const entry = {
  main: 'src/cli/main.ts',
  ...entries(/^src\/cli\/commands\/[\w-]+\.ts$/, '.command'),
  ...entries(/\.worker\.ts$/),
};

const shared = {
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
  report: false,
  logLevel: 'warn',
  // Everything but `dependencies` is bundled: one read per command starts far sooner than a tree of packages.
  deps: { onlyBundle: false },
  alias: {
    // jsonc-parser's UMD build hides its imports from bundlers.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // OpenTelemetry's CommonJS builds cannot be shaken, and that of its conventions breaks when bundled.
    ...Object.fromEntries(
      ['core', 'resources', 'exporter-trace-otlp-http', 'otlp-transformer', 'sdk-trace', 'sdk-metrics'].map((name) => [
        `@opentelemetry/${name}`,
        `@opentelemetry/${name}/build/esm/index.js`,
      ]),
    ),
  },
} satisfies UserConfig;

export default defineConfig([
  { ...shared, entry, plugins: [rawText] },
  { ...shared, entry: ['src/cli/quick-status-line.ts'], format: 'cjs', minify: true, checks: { legacyCjs: false } },
]);
