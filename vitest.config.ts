import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    testTimeout: 120_000 + 1000 * Number(process.env.FUZZ_SECONDS ?? 0),
    hookTimeout: 120_000,
    maxWorkers: 2,
    // It warns of its settings for development each time that a test starts it.
    onConsoleLog: (log) =>
      !log
        .trim()
        .split('\n')
        .every((line) => /^oidc-provider (WARNING|NOTICE): /.test(line)),
  },
});
