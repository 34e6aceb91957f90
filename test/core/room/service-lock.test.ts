import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { LockFile } from '../../../src/safe-state/lock-file.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk, tempFolder } from '../disk.ts';
import { CALM, FRESH, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

async function locked(options = {}) {
  const rig = await startGateway({ site: { outdoor: OUTDOOR }, ...options });
  await rig.run(1, { wall: FRESH, roof: CALM });
  await rig.gateway.lock('b12', true);
  rig.switches.length = 0;
  const hangUp = new AbortController();
  const jog = (output, seconds, window) =>
    rig.gateway.room('b12').runByHand({ output, seconds, window }, hangUp.signal);
  return { ...rig, jog, hangUp };
}

test('a lock stops a moving window, outlives a crash, and yields to no command', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk });
  await before.clock.advance(5000);
  await before.gateway.lock('b12', true);
  expect(before.switches).toEqual(['close on', 'close off']);

  const { gateway, command, run, switches } = await startGateway({ disk });
  await expect(command({ window: 1 })).rejects.toThrow('locked for service');
  await command({ mode: 'auto' });
  expect(await run(5, { wall: STUFFY })).toMatchObject({ locked: true, mode: 'safety' });
  expect(switches).toEqual([]);
  await gateway.lock('b12', false);
  await run(2, { wall: STUFFY });
  expect(switches.slice(0, 3)).toEqual(['close on', 'close off', 'open on']);
});

test.each([
  ['failing', {}],
  ['lost', {}],
  ['failing', { window: undefined }],
])('a lock holds at a start with the database %s, if set on the room %o', async (fault, room) => {
  const folder = tempFolder();
  const lockNotes = new LockFile(folder, silentLog);
  await locked({ lockNotes, room });
  await lockNotes.written;

  const disk = new Disk();
  if (fault === 'failing') disk.fault = fault;
  const { run, switches } = await startGateway({ disk, lockNotes: new LockFile(folder, silentLog) });
  expect(await run(5, { wall: STUFFY })).toMatchObject({ locked: true });
  expect(switches).toEqual([]);
});

test('a lock goes with its window to a new name, says so, and ends there', async () => {
  const warnings = [];
  const log = { info() {}, warn: (message) => warnings.push(message) };
  const { gateway, reload, run, timeline } = await locked({ log });
  timeline.length = 0;
  const renamed = { room: { window: undefined, heating: undefined }, site: { rooms: { art: ROOM } } };
  await reload(renamed);
  await run(2);
  expect(timeline).toEqual([]);
  expect(warnings).toContain('Room art is locked for service, as one of its motors was in room b12.');
  await gateway.lock('art', false);
  await reload(renamed);
  expect(gateway.stateOf('art').locked).toBe(false);
});

test('a reload that would drop an open single-relay window under a lock is refused', async () => {
  const window = { driver: 'gpio-single', pin: 17, activeLow: true };
  const { gateway, command, reload, relays, run } = await startGateway({ room: { window } });
  await command({ window: 1 });
  await gateway.lock('b12', true);
  for (const next of [{ ...window, travelSeconds: 20 }, undefined])
    await expect(reload({ room: { window: next } })).rejects.toThrow(/casement jog b12 close/);
  await reload({ room: { window, volumeM3: 200 } });
  await run(1);
  expect(relays.open.isOn()).toBe(true);
});

test("the site file's lock cannot be lifted by a command", async () => {
  const { gateway } = await startGateway({ room: { serviceLock: true } });
  await expect(gateway.lock('b12', false)).rejects.toThrow(/Remove "serviceLock"/);
});

test('a jog whose caller has gone already switches nothing', async () => {
  const { jog, hangUp, switches } = await locked();
  hangUp.abort();
  await expect(jog('heating', 1)).rejects.toThrow(/abort/);
  expect(switches).toEqual([]);
});

test('a jog needs the lock, and an output that exists', async () => {
  const { gateway, jog, switches } = await locked();
  await expect(jog('fan', 1)).rejects.toThrow('The room has no fan.');
  await expect(jog('open', 1, 'left')).rejects.toThrow(/--window/);
  await gateway.lock('b12', false);
  await expect(jog('open', 1)).rejects.toThrow(/not locked/);
  expect(switches).not.toContain('open on');
});

test.each([
  ['open', 'open'],
  ['close', 'close'],
  ['heating', 'heat'],
])('a jog of %s runs for its time, through decisions, and one at a time', async (output, role) => {
  const { jog, run, switches } = await locked();
  const result = jog(output, 90);
  await expect(jog('open', 1)).rejects.toThrow(/Another output/);
  await run(3, { wall: FRESH });
  expect(await result).toEqual({ ranSeconds: 90, trouble: null });
  expect(switches).toEqual([`${role} on`, `${role} off`]);
});

test('jogs in turn keep the pause before a reversal, and do not count it', async () => {
  const { jog, clock, timeline } = await locked();
  const first = jog('open', 2);
  await clock.advance(2000);
  await first;
  const second = jog('close', 2);
  await clock.advance(MINUTE_MS);
  expect((await second).ranSeconds).toBe(2);
  expect(timeline.slice(-4).map(([seconds]) => seconds)).toEqual([60, 62, 63, 65]);
});

test.each([
  ['the caller goes', ({ hangUp }) => hangUp.abort(), null],
  ['the fire input comes on', ({ send }) => send({ roof: { fire: true } }), 'the fire input is on'],
  [
    'the room is unlocked',
    ({ gateway }) => gateway.lock('b12', false),
    expect.stringContaining('not locked'),
  ],
  ['the service begins to stop', ({ gateway }) => void gateway.shutWindows(), 'Casement is stopping'],
  ['the process ends', ({ gateway }) => gateway.halt(), 'Casement stopped'],
  ['the site file is reloaded', ({ reload }) => reload({}), 'the site file was reloaded'],
])('a jog ends at once when %s', async (_, interrupt, trouble) => {
  const rig = await locked();
  const result = rig.jog('open', 600);
  await rig.clock.advance(3000);
  await interrupt(rig);
  expect(rig.relays.open.isOn()).toBe(false);
  expect(await result).toEqual({ ranSeconds: 3, trouble });
});
