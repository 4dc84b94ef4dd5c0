import { defineConfig } from 'vitest/config'

/** DSH writes its cache and its lists on timers of its own, which a test can only wait out. */
const withRealDsh = { retry: 1 }

const shared = {
  globalSetup: 'test/support/build.ts',
  setupFiles: 'test/support/setup.ts',
  testTimeout: 300_000,
  hookTimeout: 600_000,
}

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real-dsh/**', 'test/windows/**'],
        },
      },
      // On Windows a running DSH blocks changes to every root, so these files take turns.
      {
        test: { ...shared, ...withRealDsh, name: 'wine', fileParallelism: false, include: ['test/windows/*.test.ts'] },
      },
      { test: { ...shared, ...withRealDsh, name: 'dsh', include: ['test/real-dsh/*.test.ts'] } },
    ],
  },
})
