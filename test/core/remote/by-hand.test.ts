import { describe, expect, test } from 'vitest';
import { LINE, startSite } from './site-rig.ts';

const COVER = { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/w', travelSeconds: 30 };
const HEAD = { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'z/v', control: 'setpoint' };
const moveTo = (position) => `z/w/set {"position":${position}}`;
const setpoint = (degrees) => `z/v/set {"occupied_heating_setpoint":${degrees}}`;

/** The cover has been told a position, and has confirmed it. */
async function cover(position, restSeconds = 120) {
  const rig = await startSite({ window: COVER });
  const report = (value, more = {}) => rig.say('z/w', { position: value, ...more });
  await rig.say('air', { co2: position > 0 ? 1900 : 450, temperature: 22 });
  await report(0);
  await rig.pass(120, 2);
  await report(0);
  if (position > 0) await rig.command({ window: position / 100, minutes: 600 });
  await report(position);
  await rig.pass(restSeconds);
  await rig.sent();
  return { ...rig, report };
}

describe('a cover', () => {
  test('that keeps reporting 0 is opening at first, and then stuck, but never open', async () => {
    const { gateway, command, report, pass } = await cover(0);
    const status = () => gateway.room('lab').outputs.windows.panes[0].drive.status();
    await command({ window: 1 });
    await pass(5);
    expect(status()).toEqual({ position: 0, target: 1, direction: 'open', isStuck: false });
    for (let round = 0; round < 6; round += 1) {
      await report(0);
      await pass(20);
    }
    expect(status()).toEqual({ position: 0, target: 1, direction: null, isStuck: true });
    await report(100);
    expect(status()).toEqual({ position: 1, target: 1, direction: null, isStuck: false });
  });

  test('that is shut by hand stays shut for half an hour, and is sent nothing on its way', async () => {
    const { report, pass, sent, state } = await cover(80);
    for (const position of [60, 35, 10, 0]) {
      await report(position);
      await pass(6);
    }
    await pass(29 * 60, 10);
    expect([await sent(), state()]).toMatchObject([
      [],
      {
        window: 0,
        mode: 'override',
        alarms: expect.not.arrayContaining([expect.objectContaining({ code: 'window-fault' })]),
      },
    ]);
    await pass(120, 2);
    expect(state().mode).not.toBe('override');
  });

  test('that is shut by hand soon after it has confirmed stays shut', async () => {
    const { report, state } = await cover(80, 15);
    await report(0);
    expect(state().window).toBe(0);
  });

  test('that is opened by hand is left open, though its contact speaks first', async () => {
    const { report, say, pass, sent, state } = await cover(0);
    await say('panel', { open: true });
    await pass(20);
    await report(70);
    await pass(300, 5);
    expect([await sent(), state().window]).toEqual([[], 0.7]);
  });

  test('that is opened by hand in a gale is shut at once', async () => {
    const { report, say, sent } = await cover(0);
    await say('panel', { gale: true });
    await report(100);
    expect(await sent()).toEqual([moveTo(0)]);
  });

  test('that keeps backing off an obstacle in a gale ends as a fault', async () => {
    const { report, say, pass, sent, state } = await cover(0);
    await say('panel', { gale: true });
    for (let round = 0; round < 10; round += 1) {
      await report(100);
      await pass(50);
      if ((await sent()).length === 0) break;
      await report(0);
      await pass(12);
    }
    expect(state().alarms.map(({ code }) => code)).toContain('window-fault');
  });

  test.each(['lock', 'fire'])('that is moved under a %s leaves nothing to run later', async (hold) => {
    const { gateway, report, say, pass, state } = await cover(0);
    const setHold = (isOn) => (hold === 'lock' ? gateway.lock('lab', isOn) : say('panel', { fire: isOn }));
    await setHold(true);
    await pass(60);
    await report(100);
    await setHold(false);
    await pass(60);
    expect(state()).toMatchObject({ window: 0, overrideUntilWallMs: null });
  });

  test.each([
    ['often', 0, 3],
    ['seldom', 12, 12],
  ])(
    'that echoes a command, and then reports %s on its way, is no person',
    async (_, firstSeconds, gapSeconds) => {
      const { report, pass, state } = await cover(80, firstSeconds);
      for (const position of [20, 50, 80]) {
        await report(position);
        expect(state().window).toBe(0.8);
        await pass(gapSeconds);
      }
      await pass(60);
      expect(state().window).toBe(0.8);
    },
  );

  test.each([
    ['is dated long ago', ({ report }) => report(0, { last_seen: '2027-01-11T09:00:00Z' })],
    [
      'follows a restart of its bridge',
      async ({ say, report }) => {
        await say('z/bridge/state', { state: 'online' });
        await report(0);
      },
    ],
    [
      'was retained',
      async ({ broker, say, connect, pass }) => {
        broker.disconnect();
        await say('z/w', { position: 0 }, true);
        await connect();
        await pass(10);
      },
    ],
  ])('whose report %s is put back', async (_, happen) => {
    const rig = await cover(80);
    await happen(rig);
    await rig.pass(60, 2);
    expect(rig.state().window).toBe(0.8);
    expect(await rig.sent()).toContain(moveTo(80));
  });

  test('on Modbus is followed too, but not after it has been away', async () => {
    const window = {
      driver: 'modbus-cover',
      line: LINE,
      register: 0,
      stop: { register: 1, value: 1 },
      travelSeconds: 30,
    };
    const { unit, command, pass, state } = await startSite({ window });
    await command({ window: 0.8, minutes: 600 });
    await pass(60);
    unit.isOn = false;
    await pass(40);
    Object.assign(unit, { isOn: true, holding: [0, 0] });
    await pass(120);
    expect([unit.holding[0], state().window]).toEqual([80, 0.8]);
    unit.holding[0] = 0;
    await pass(600);
    expect([unit.holding[0], state().window]).toEqual([0, 0]);
  });
});

describe('a thermostat head', () => {
  async function head(restSeconds = 150) {
    const rig = await startSite({ heating: HEAD });
    const report = (degrees) => rig.say('z/v', { occupied_heating_setpoint: degrees });
    await rig.say('air', { co2: 450, temperature: 21.5 });
    await report(7);
    await rig.pass(restSeconds);
    await rig.sent();
    return { ...rig, report };
  }

  test('that is turned up by hand heats the room to that value for half an hour', async () => {
    const { report, pass, sent, state } = await head();
    for (const degrees of [10, 15, 24]) await report(degrees);
    expect([await sent(), state()]).toMatchObject([[setpoint(26)], { heatToC: 24, heating: 1 }]);
    await report(26);
    await pass(31 * 60);
    expect(state().heatToC).toBe(20);
  });

  test.each([5, 12, 35])('that sets itself to %s °C is put back', async (degrees) => {
    const { report, pass, sent, state } = await head();
    await report(degrees);
    await pass(125);
    expect([await sent(), state().heatToC]).toEqual([[setpoint(7)], 20]);
  });

  test('that repeats its resting set-point after a start is no person', async () => {
    const { report, state } = await head(10);
    await report(18);
    expect(state().heatToC).toBe(20);
  });

  test('on Modbus is followed in its own unit', async () => {
    const heating = {
      driver: 'modbus-valve',
      line: LINE,
      register: 0,
      control: 'setpoint',
      temperatureUnit: 'F',
    };
    const { unit, say, pass, state } = await startSite({ heating });
    await say('air', { co2: 450, temperature: 21.5 });
    await pass(150);
    unit.holding[0] = 734;
    await pass(15);
    expect(state().heatToC).toBe(23);
  });
});
