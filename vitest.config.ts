import { defineConfig } from 'vitest/config';

const testTimeout = 60_000;

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    projects: [
      // Needs only Node.
      { test: { name: 'core', testTimeout, include: ['test/core/**/*.test.ts'] } },
      // Needs Mosquitto, socat, a C compiler and the other programs that .ci/run installs.
      { test: { name: 'programs', testTimeout, include: ['test/programs/**/*.test.ts'] } },
      // Needs other people's recordings and weather years, in ../shared/data.
      { test: { name: 'recordings', testTimeout, include: ['test/recordings/**/*.test.ts'] } },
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
