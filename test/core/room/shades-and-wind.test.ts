import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { NO_HAZARDS } from '../../../src/room/hazard-watch.ts';
import { CALM, FRESH, lively, OUTDOOR, ROOM, startGateway } from './rig.ts';

const SHADE = { driver: 'gpio', up: 5, down: 6, travelSeconds: 20, activeLow: true };
const cover = (topic, own = {}) => ({ driver: 'mqtt-cover', topic, ...own });
const weather = (wind, more = {}) => ({ wall: lively(FRESH), roof: { ...CALM, wind, ...more } });
const targetsOf = ({ gateway }) => gateway.room('b12').outputs.panes.map(({ target }) => target);

async function withShade(shade = SHADE) {
  const rig = await startGateway({ room: { shade }, site: { outdoor: OUTDOOR } });
  await rig.run(2, weather(2));
  rig.timeline.length = 0;
  return rig;
}

/** Each run of the shade's motor, as its relay and its seconds. */
function runsOf({ timeline }) {
  const switches = timeline.filter(([, output]) => output.startsWith('b12 shade'));
  return switches.flatMap(([seconds, output, level], index) =>
    level ? [[output.split(' ').at(-1), Math.round((switches[index + 1]?.[0] ?? Number.NaN) - seconds)]] : [],
  );
}

test.each([
  [{ window: { ...ROOM.window, facing: 400 } }, /facing must be a number from 0 to 360/],
  [{ window: { ...ROOM.window, windMetresPerSecond: 7.3 } }, /must be a whole or half number/],
  [{ shade: { ...SHADE, up: 17 } }, /shade.up needs .*17.*window.open uses already/],
  [{ shade: cover('blind', { downValue: 100 }) }, /downValue must differ from upValue/],
  [{ shade: { driver: 'gpio-single', pin: 5 } }, /not a known driver/],
])('a room with %j is refused', (room, message) => {
  expect(() => parseSite(JSON.stringify({ rooms: { b12: { ...ROOM, ...room } } }), 'site')).toThrow(message);
});

test('each window shuts at its own wind limit, at once and for the hold time', async () => {
  const windows = {
    frail: cover('frail', { windMetresPerSecond: 6 }),
    usual: cover('usual'),
    stout: cover('stout', { windMetresPerSecond: 14 }),
  };
  const rig = await startGateway({ room: { window: undefined, windows }, site: { outdoor: OUTDOOR } });
  await rig.run(1, weather(2));
  await rig.command({ window: 1, minutes: 600 });
  const after = (wind) => [rig.send(weather(wind)).mode, ...targetsOf(rig)];
  expect(after(7)).toEqual(['override', 0, 1, 1]);
  expect(after(11)).toEqual(['override', 0, 0, 1]);
  expect(after(15)).toEqual(['safety', 0, 0, 0]);
  await rig.run(9, weather(8));
  expect(targetsOf(rig)).toEqual([0, 0, 0]);
  await rig.run(2, weather(8));
  expect(targetsOf(rig)).toEqual([0, 1, 1]);
  await rig.run(11, weather(2));
  expect(targetsOf(rig)).toEqual([1, 1, 1]);
});

test('a reload that changes a wind limit does not free its window before the next reading', async () => {
  const limitedTo = (windMetresPerSecond) => ({
    room: { window: cover('frail', { windMetresPerSecond }) },
    site: { outdoor: OUTDOOR },
  });
  const rig = await startGateway(limitedTo(6));
  await rig.run(1, weather(8));
  await rig.command({ window: 1, minutes: 600 });
  await rig.reload(limitedTo(7));
  expect(rig.state()).toMatchObject({ window: 0, mode: 'safety' });
  expect(rig.gateway.store.keys('hazard/').filter((key) => key.includes('@'))).toEqual([
    'hazard/outdoor/roof/wind@7',
  ]);
});

test('a shade goes where it is asked, and fully up in wind', async () => {
  const rig = await withShade();
  await rig.command({ shade: 0.5, minutes: 600 });
  expect(rig.state()).toMatchObject({ shade: 0.5, mode: 'override' });
  await rig.run(1, weather(2));
  expect(rig.send(weather(12)).reason).toContain('the shade is up for the wind');
  expect((await rig.command({ shade: 1 })).heldBack).toContain('wind');
  await rig.run(1, weather(12));
  expect(runsOf(rig)).toEqual([
    ['down', 10],
    ['up', 13],
  ]);
});

test('an indoor shade with a high wind limit of its own stays down in a gale', async () => {
  const rig = await withShade({ ...SHADE, windMetresPerSecond: 40 });
  await rig.command({ shade: 1 });
  expect(await rig.run(2, weather(25))).toMatchObject({ shade: 1, window: 0 });
});

test.each([
  ['the fire input', (rig, isOn) => rig.send({ roof: { ...CALM, fire: isOn } })],
  ['a service lock', (rig, isOn) => rig.gateway.lock('b12', isOn)],
])('%s stops a moving shade, refuses commands and ends its override', async (_, hold) => {
  const rig = await withShade();
  await rig.command({ shade: 1, minutes: 600 });
  await rig.clock.advance(5000);
  await hold(rig, true);
  await expect(rig.command({ shade: 0 })).rejects.toThrow(/shade.* be moved/);
  await rig.run(3, weather(15));
  expect(runsOf(rig)).toEqual([['down', 5]]);
  await hold(rig, false);
  await rig.run(15, weather(2));
  expect(rig.state()).toMatchObject({ shade: 0, mode: 'auto' });
  expect(runsOf(rig).slice(1)).toEqual([['up', 23]]);
});

test.each([
  ['a stop', (rig) => rig.gateway.shutWindows()],
  ['a reload that drops it', (rig) => rig.reload({ site: { outdoor: OUTDOOR } })],
])('%s raises the shade first', async (_, end) => {
  const rig = await withShade();
  await rig.command({ shade: 1 });
  await rig.run(1, weather(2));
  const ending = end(rig);
  await rig.run(2, weather(2));
  await ending;
  expect(runsOf(rig)).toEqual([
    ['down', 20],
    ['up', 23],
  ]);
});

test('a locked room can jog its shade, and no window moves', async () => {
  const rig = await withShade();
  await rig.gateway.lock('b12', true);
  for (const output of ['down', 'up']) {
    const running = rig.gateway.room('b12').runByHand({ output, seconds: 4 }, new AbortController().signal);
    await rig.clock.advance(10_000);
    expect(await running).toEqual({ ranSeconds: 4, trouble: null });
  }
  expect([runsOf(rig), rig.timeline.length]).toEqual([
    [
      ['down', 4],
      ['up', 4],
    ],
    4,
  ]);
});

test('each window takes its share of the opening, within its own limits', async () => {
  const windows = {
    lee: cover('lee', { maxOpening: 0.6 }),
    wet: cover('wet'),
    roof: cover('roof', { kind: 'roof' }),
  };
  const rig = await startGateway({ room: { window: undefined, windows } });
  const { outputs, settings } = rig.gateway.room('b12');
  const limits = { panes: settings.window.panes, hazards: { ...NO_HAZARDS, rain: true } };
  outputs.windows.drive({ window: 0.8, paneShares: [1, 0.25, 1] }, limits);
  expect(targetsOf(rig)).toEqual([0.6, 0.2, 0]);
});
