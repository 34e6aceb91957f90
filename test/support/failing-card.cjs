// Preloaded into each of a process's threads, makes the files under $CARD_FOLDER behave as a dying SD card's do.
// A file named for the fault, in $CARD_FAULTS, switches it on.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { join } = require('node:path');

const { CARD_FOLDER, CARD_FAULTS } = process.env;
const has = (fault) => fs.existsSync(join(CARD_FAULTS, fault));
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

for (const name of ['writeSync', 'fsyncSync', 'ftruncateSync']) {
  const real = fs[name];
  fs[name] = (descriptor, ...rest) => {
    if (fs.readlinkSync(`/proc/self/fd/${descriptor}`).startsWith(CARD_FOLDER)) {
      while (has('slow')) Atomics.wait(neverSignalled, 0, 0, 50);
      if (has('read-only')) throw Object.assign(new Error('EROFS: read-only file system'), { code: 'EROFS' });
    }
    return real(descriptor, ...rest);
  };
}
syncBuiltinESMExports();
