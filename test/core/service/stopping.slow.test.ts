import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { Installation } from '../../support/installation.ts';
import { freePort, LOOPBACK } from '../../support/processes.ts';

test.each(['SIGTERM', 'SIGINT'] as const)(
  '%s says offline, tidies the data folder and exits 0',
  async (signal) => {
    const installation = new Installation();
    const { service, observer } = await installation.startObserved();
    expect(await service.end(signal)).toBe(0);
    await observer.statusBecomes('offline');
    expect(readdirSync(installation.data).sort()).toEqual([
      'casement.db',
      'last-good-site.json',
      'locks.copy.json',
      'locks.json',
      'pin-map.json',
    ]);
    expect(service.stderr).not.toContain('Warning');
  },
);

test('the last will says offline after a kill', async () => {
  const { service, observer } = await new Installation({ mqtt: { url: await startAedes() } }).startObserved();
  await service.end('SIGKILL');
  await observer.statusBecomes('offline');
});

test('SIGTERM exits 0 when the broker was never reached', async () => {
  const service = new Installation({ mqtt: { url: `mqtt://${LOOPBACK}:${await freePort()}` } }).start();
  await service.logged(/No link to the broker/);
  expect(await service.end('SIGTERM')).toBe(0);
});
