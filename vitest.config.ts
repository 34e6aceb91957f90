import { defineConfig } from 'vitest/config';

const SLOW_TESTS = 'test/core/**/*.slow.test.ts';

const common = {
  testTimeout: 60_000,
  // Vitest would otherwise unwrap a CommonJS module's default export, which Node does not.
  deps: { interopDefault: false },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
    projects: [
      // Needs only Node. Its files share their modules, since loading them anew takes longer than most
      // files' tests. So a test must undo its changes to a module, and cannot use `vi.mock`.
      {
        test: {
          ...common,
          name: 'core',
          include: ['test/core/**/*.test.ts'],
          exclude: [SLOW_TESTS],
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
        },
      },
      // Needs only Node. These simulate weeks, flood the service or wait on real time.
      { test: { ...common, name: 'slow', include: [SLOW_TESTS] } },
      // Needs Mosquitto, socat, a C compiler and the other programs that .ci/run installs.
      { test: { ...common, name: 'programs', include: ['test/programs/**/*.test.ts'] } },
      // Needs other people's recordings and weather years, in ../shared/data.
      { test: { ...common, name: 'recordings', include: ['test/recordings/**/*.test.ts'] } },
      // Needs an Arm machine with Debian and QEMU: see docs/internals/testing.md.
      {
        test: {
          name: 'system',
          testTimeout: 300_000,
          hookTimeout: 900_000,
          include: ['test/system/*.test.ts'],
        },
      },
    ],
  },
});
