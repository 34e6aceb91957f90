import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Installation } from '../../support/installation.ts';

test.each([
  ['a short path', 'data'],
  ['a path too long for a socket', join('a'.repeat(200), 'b'.repeat(100))],
])('a second service is refused on %s, and the first is unharmed', async (_, path) => {
  const installation = new Installation();
  installation.data = join(installation.folder, path);
  const { service, observer } = await installation.startObserved();

  // Twice, since a refused service must leave the first one's claim in place.
  for (let attempt = 0; attempt < 2; attempt += 1) {
    const second = installation.start();
    expect(await second.exited).toBe(2);
    expect(second.stderr).toContain('already running');
  }
  expect(await observer.command({ id: 'a1', window: 0.4 })).toEqual({ id: 'a1', ok: true });

  await service.end('SIGKILL');
  const next = await installation.startObserved();
  await next.observer.stateBecomes({ mode: 'override', window: 0.4, alarms: [] });
});

test('a file in place of the data folder is refused with advice', async () => {
  const installation = new Installation();
  installation.data = installation.config;
  const service = installation.start();
  expect(await service.exited).toBe(2);
  expect(service.stderr).toContain('--data');
});
