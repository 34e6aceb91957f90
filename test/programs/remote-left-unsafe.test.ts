import { expect, test } from 'vitest';
import { startAedes } from '../support/aedes.ts';
import { Installation } from '../support/installation.ts';
import { Observer } from '../support/observer.ts';
import { eventually } from '../support/processes.ts';
import { SlowLink } from '../support/slow-link.ts';

const sensors = { desk: { driver: 'mqtt', topic: 'air' } };
const lab = {
  sensors,
  window: { driver: 'mqtt-cover', topic: 'to/window' },
  heating: { driver: 'mqtt', topic: 'to/heater' },
};

/** A running service whose window is opening and whose heater is on. Its own link to the broker can be cut. */
async function busy() {
  const url = await startAedes();
  const link = await SlowLink.to(url);
  const observer = await Observer.connect(url);
  const last = {};
  observer.client.on('message', (topic, payload) => {
    if (topic.startsWith('to/')) last[topic.slice(3)] = String(payload);
  });
  await observer.client.subscribeAsync('to/#');
  const installation = new Installation({ mqtt: { url: link.url }, rooms: { lab } });
  const service = installation.start();
  await observer.statusBecomes('online');
  // The sensor may subscribe after the gateway says that it is online.
  await eventually(async () => {
    await observer.publish('air', { co2: 500, temperature: 16 });
    expect(last.heater).toBe('ON');
  });
  await observer.command({ window: 1 });
  const lastBecomes = (expected) => eventually(() => expect(last).toEqual(expected));
  await lastBecomes({ window: '100', heater: 'ON' });
  return { link, installation, service, lastBecomes };
}

test('a stop outlasts a brief outage, and the safe-state after it leaves the cover to shut', async () => {
  const { link, installation, service, lastBecomes } = await busy();
  link.cut();
  const ending = service.end('SIGTERM');
  await service.logged(/Stopping/);
  link.mend();
  expect(await ending).toBe(0);
  expect(await installation.start('safe-state').exited).toBe(0);
  await lastBecomes({ window: '0', heater: 'OFF' });
});

test('with the broker down, lock, a stop and safe-state each fail and name the outputs', {
  timeout: 120_000,
}, async () => {
  const { link, installation, service, lastBecomes } = await busy();
  link.cut();
  const lock = installation.ask('lock', 'lab');
  expect(await lock.exited).toBe(1);
  expect(lock.stderr).toMatch(/lab is locked, but[\s\S]*lab\/window may still be moving/);

  expect(await service.end('SIGTERM')).toBe(1);
  expect(service.stderr).toMatch(/lab\/heating may still be on: there is no link/);

  const safeState = installation.start('safe-state');
  expect(await safeState.exited).toBe(1);
  expect(safeState.stderr).toMatch(/lab\/window may still be moving[\s\S]*lab\/heating may still be on/);

  link.mend();
  expect(await installation.start('safe-state').exited).toBe(0);
  await lastBecomes({ window: 'STOP', heater: 'OFF' });
});

test('a reload that cannot shut a removed room applies, fails, and shuts it later', {
  timeout: 120_000,
}, async () => {
  const { link, installation, lastBecomes } = await busy();
  link.cut();
  installation.configure({ mqtt: { url: link.url }, rooms: { hall: { sensors } } });
  const reload = installation.ask('reload');
  expect(await reload.exited).toBe(1);
  expect(reload.stderr).toMatch(/is reloaded, but[\s\S]*lab\/window may still be open/);
  link.mend();
  await lastBecomes({ window: '0', heater: 'OFF' });
});

test.each(['beside the service', 'after a crash'])(
  'safe-state %s stops a cover and switches a heater off',
  async (when) => {
    const { installation, service, lastBecomes } = await busy();
    if (when === 'after a crash') await service.end('SIGKILL');
    expect(await installation.start('safe-state').exited).toBe(0);
    await lastBecomes({ window: 'STOP', heater: 'OFF' });
  },
);

test('a lock names a window that only its relay holds open, until it is jogged shut', async () => {
  const url = await startAedes();
  const observer = await Observer.connect(url);
  const window = { driver: 'mqtt', topic: 'to/window' };
  const installation = new Installation({ mqtt: { url }, rooms: { lab: { sensors, window } } });
  installation.start();
  await observer.statusBecomes('online');
  await observer.command({ window: 1 });
  async function lock(exitCode) {
    const asked = installation.ask('lock', 'lab');
    expect(await asked.exited).toBe(exitCode);
    return asked.stderr;
  }
  const [, advice] = /is held open by its relay.*"casement (.*)"/.exec(await lock(1));
  expect(await installation.ask(...advice.split(' ')).exited).toBe(0);
  expect(await lock(0)).toBe('');
});
