import { expect, test } from 'vitest';
import { throttledLog } from '../../../src/service/throttled-log.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Disk } from '../disk.ts';
import { startWeb } from '../web/rig.ts';
import { CALM, FRESH, OUTDOOR, ROOM, startGateway } from './rig.ts';

const site = { outdoor: OUTDOOR };
const FINE = { wall: FRESH, roof: CALM };

function recordedLog() {
  const lines = [];
  return { lines, log: throttledLog(new VirtualClock(), (_, line) => lines.push(line)) };
}

test.each([
  ['a lock', /locked for service/, (rig, isOn) => rig.gateway.lock('b12', isOn)],
  [
    "the site file's lock",
    /locked for service/,
    (rig, isOn) => rig.reload({ site, room: { serviceLock: isOn } }),
  ],
  ['the fire input', /fire input/, (rig, isOn) => rig.send({ roof: { ...CALM, fire: isOn } })],
])('under %s a window command is refused whole, and does not run later', async (_, reason, hold) => {
  const rig = await startGateway({ site });
  await rig.run(2, FINE);
  await hold(rig, true);
  rig.switches.length = 0;
  await expect(rig.command({ id: 'a1', window: 1, heatToC: 25 })).rejects.toThrow(reason);
  await expect(rig.command({ window: 0 })).rejects.toThrow(reason);
  expect(await rig.command({ quiet: true })).toEqual({});
  await hold(rig, false);
  await expect(rig.command({ id: 'a1', window: 1, heatToC: 25 })).rejects.toThrow('Send a new id');
  expect(await rig.run(3, FINE)).toMatchObject({
    window: 0,
    overrideUntilWallMs: null,
    heatUntilWallMs: null,
  });
  expect(rig.switches).not.toContain('open on');
});

test('a refused id stays refused after a crash, and an accepted one stays answered under a lock', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk });
  await before.command({ id: 'accepted', window: 0.5 });
  await before.gateway.lock('b12', true);
  await before.command({ id: 'accepted', window: 0.5 });
  await expect(before.command({ id: 'refused', window: 1 })).rejects.toThrow('locked');
  await before.gateway.lock('b12', false);
  const after = await startGateway({ disk });
  await expect(after.command({ id: 'refused', window: 1 })).rejects.toThrow('Send a new id');
  expect(after.state().overrideUntilWallMs).toBe(null);
});

test.each([
  ['a command', false],
  ['a command', true],
  ['the site file', false],
  ['the site file', true],
])('a lock by %s ends an override; with a crash under it: %s', async (by, isCrashed) => {
  const disk = new Disk();
  const lock = (rig, serviceLock) =>
    by === 'a command' ? rig.gateway.lock('b12', serviceLock) : rig.reload({ room: { serviceLock } });
  let rig = await startGateway({ disk });
  await rig.command({ window: 1, minutes: 600 });
  await rig.run(3, { wall: FRESH });
  await lock(rig, true);
  expect((await rig.run(2, { wall: FRESH })).overrideUntilWallMs).toBe(null);
  if (isCrashed) rig = await startGateway({ disk, room: { serviceLock: by !== 'a command' } });
  await rig.run(1, { wall: FRESH });
  rig.switches.length = 0;
  await lock(rig, false);
  expect(await rig.run(3, { wall: FRESH })).toMatchObject({ window: 0, mode: 'auto' });
  expect(rig.switches).not.toContain('open on');
});

test.each([
  ['wind', { roof: { ...CALM, wind: 20 } }, /windy/],
  ['rain', { roof: { ...CALM, rain: true } }, /rain/],
  ['frost', { wall: { ...FRESH, temperature: 2 } }, /freezing|frost/],
  ['the intruder alarm', { roof: { ...CALM, armed: true } }, /intruder/],
  ['silent weather', { roof: {} }, /weather/],
])('the answer says that %s holds "open" back, but not "shut"', async (_, trouble, reason) => {
  const rig = await startGateway({ site, room: { window: { ...ROOM.window, rainGap: 0 } } });
  await rig.run(90, { ...FINE, ...trouble });
  const heldBack = expect.stringMatching(reason);
  expect(await rig.command({ id: 1, window: 1 })).toEqual({ heldBack });
  expect(await rig.command({ id: 1, window: 1 })).toEqual({ heldBack });
  expect(await rig.command({ window: 0 })).toEqual({});
});

test('an opening within the rain gap is not held back, and heat is under the fire input', async () => {
  const rig = await startGateway({ site, room: { window: { ...ROOM.window, rainGap: 0.2 } } });
  await rig.run(1, { wall: FRESH, roof: { ...CALM, rain: true } });
  expect(await rig.command({ window: 0.2, heatToC: 24 })).toEqual({});
  expect(await rig.command({ window: 0.5 })).toEqual({ heldBack: expect.stringContaining('20 %') });
  rig.send({ roof: { ...CALM, fire: true } });
  expect(await rig.command({ heatToC: 24 })).toEqual({ heldBack: expect.stringContaining('fire input') });
});

test('the state shows a wish at once, also one that is only prolonged', async () => {
  const { command, state, clock } = await startGateway();
  const answered = command({ window: 0.5, heatToC: 22, quiet: true, minutes: 10 });
  expect(state()).toMatchObject({ mode: 'override', window: 0.5, heatToC: 22, quiet: true });
  await answered;
  await command({ heatToC: 22, quiet: true, minutes: 50 });
  const endWallMs = clock.wallMs() + 50 * MINUTE_MS;
  expect(state()).toMatchObject({ heatUntilWallMs: endWallMs, quietUntilWallMs: endWallMs });
});

test('each command is logged with its source, on one line', async () => {
  const { lines, log } = recordedLog();
  const { gateway } = await startGateway({ log });
  await gateway.commandFromJson('b12', { id: 1, window: 1 }, 'MQTT');
  await gateway.commandFromJson('b12', { id: 1, window: 1 }, 'MQTT');
  await gateway.commandBuildingFromJson({ away: true, days: 2 }, 'MQTT');
  await gateway.lock('b12', true, 'the command line');
  for (const [room, json] of [
    ['b12', { window: 1 }],
    ['b12', { 'x\nAlarm in b12': 'y'.repeat(60_000) }],
    ['nowhere', { mode: 'auto' }],
  ])
    await expect(gateway.commandFromJson(room, json, 'MQTT')).rejects.toThrow();
  expect(lines).toEqual([
    'Command for b12 from MQTT: {"id":1,"window":1}.',
    'Command for b12 from MQTT: {"id":1,"window":1}. Its id is a repeat, so it is not run again.',
    'Command for the building from MQTT: {"away":true,"days":2}. It is away for 2 day(s).',
    'Command for b12 from the command line: "lock". The room is locked for service.',
    expect.stringMatching(/^Refused a command for b12 from MQTT: {"window":1}. Room b12 is locked/),
    expect.stringMatching(/^Refused a command for b12 from MQTT: .{200,600}$/),
    expect.stringMatching(/^Refused a command for nowhere from MQTT: .* no room named/),
  ]);
});

test('after a flood of junk and commands, a lock and a fire are still taken and logged', async () => {
  const { lines, log } = recordedLog();
  const { gateway, command, send } = await startGateway({ log, site });
  for (let count = 0; count < 1000; count += 1) log.warn(`junk on the "window" topic ${count}`);
  const flood = Array.from({ length: 5000 }, (_, id) => command({ id, window: (id % 2) / 2 }));
  await Promise.all([gateway.lock('b12', true, 'the command line'), Promise.allSettled(flood)]);
  send({ roof: { ...CALM, fire: true } });
  expect(lines.filter((line) => !line.includes('"window"'))).toEqual([
    expect.stringMatching(/locked for service\.$/),
    expect.stringMatching(/^The log dropped 2000 /),
    expect.stringMatching(/^Alarm in b12: The fire input is on/),
  ]);
});

test("the page's API says what is held back, and its commands are logged with their address", async () => {
  const { lines, log } = recordedLog();
  const passwords = [['control', 'open sesame']];
  const web = await startWeb({ site, log, parts: { log }, settings: { passwords } });
  const signed = { authorization: 'Bearer open sesame' };
  web.send({ wall: FRESH, roof: { ...CALM, wind: 20 } });
  expect((await web.post('api/command?room=b12', { window: 1 }, signed)).body).toMatchObject({
    ok: true,
    heldBack: expect.stringContaining('windy'),
  });
  await web.post('api/command?room=b12', '{', signed);
  await web.post('api/command?room=b12', { window: 1 });
  expect(lines.filter((line) => line.includes('for b12 from the web page at 127.0.0.1'))).toEqual([
    expect.stringMatching(/^Command .* It is held back/),
    expect.stringMatching(/^Refused .* not JSON/),
    expect.stringMatching(/^Refused .* password/),
  ]);
});
