import { describe, expect, test } from 'vitest';
import { startInputRig } from './inputs-rig.ts';

const ZIGBEE = { preset: 'zigbee2mqtt' };
const AIR = { co2: 600, temperature: 20 };
const times = (count, message) => Array(count).fill(message);

describe('weather that cannot be read', () => {
  test.each([
    [{ fields: { wind: 'wnd' } }, { wind: 25 }, /"wnd" has never arrived.*it sends "wind"/],
    [{ fields: { rain: 'r' } }, { r: null }, /"r" has never arrived/],
    [{}, { wind: 'strong' }, /"strong", which is not a number/],
    [{}, { wind: { speed: 25 } }, /an object/],
    [{}, { wind: 999 }, /999 m\/s, which cannot be/],
    [{}, { rain: 'nass' }, /"nass", which is not understood/],
    [{}, { wind_speed: 25 }, /sends "wind_speed", which is not read/],
    [{}, { windSpeed: 25 }, /"windSpeed"/],
    [{}, { winddir: 200, gust: 25 }, /"gust"/],
    [{}, { dailyrainin: 0.2 }, /"dailyrainin"/],
    [{}, { now: { precipitation: { rate: 0 } } }, /"now.precipitation.rate"/],
    [ZIGBEE, { wind_speed: 25 }, /"wind_speed"/],
  ])('%j hearing %j limits the opening within four messages', async (sensor, message, cause) => {
    const rig = await startInputRig(sensor);
    await rig.send(...times(4, { ...AIR, ...message }));
    expect(rig.hazards()).toEqual(['weatherUnknown']);
    expect(rig.complaint()).toMatch(cause);
  });

  test.each([
    [
      {},
      [{ ...AIR, wind: null, rain: null, window_open: false, drain: 1, wind_chill: 3, rain_probability: 9 }],
    ],
    [{ fields: { wind: null }, ignore: ['rain'] }, [{ ...AIR, wind_speed: 25, rain_rate: 3 }]],
    [{ fields: { wind: 'w', rain: 'r' } }, [AIR, { humidity: 50 }, AIR, { pm25: 3 }, { w: 2 }, { r: false }]],
    [{}, [{ ...AIR, gust: 4, rain_mm: 3 }, { wind: 2 }, { rain: false }]],
    [{}, [{ ...AIR, wind_speed: 4, windAlarm: false }]],
    [{}, [{ ...AIR, wind: 2 }, { wind: null }, { wind: 2 }, { wind: 999 }]],
  ])('%j hearing %j has no cause for alarm', async (sensor, round) => {
    const rig = await startInputRig(sensor);
    for (const message of times(4, round).flat()) {
      await rig.send(message);
      expect([rig.hazards(), rig.complaint()]).toEqual([[], undefined]);
    }
  });

  test.each([{}, { wind: null }])('a wind that turns into %j is missed until it returns', async (failed) => {
    const rig = await startInputRig({});
    await rig.send(...times(4, { ...AIR, wind: 2 }), ...times(4, { ...AIR, ...failed }));
    expect(rig.hazards()).toEqual(['weatherUnknown']);
    await rig.send({ ...AIR, wind: 2 });
    expect([rig.hazards(), rig.codes()]).toEqual([[], []]);
  });

  test.each([{ wind: null }, { wind: 'wind_alarm' }, { windAlarm: 'wind_alarm' }])(
    'the limit outlasts a restart, and ends with the fields %j',
    async (fields) => {
      const rig = await startInputRig(ZIGBEE);
      const message = { ...AIR, wind_alarm: 0 };
      await rig.send(...times(3, message));
      await rig.crash();
      expect(rig.hazards()).toEqual(['weatherUnknown']);
      await rig.reload('a', { fields });
      await rig.send(...times(4, message));
      expect([rig.hazards(), rig.codes()]).toEqual([[], []]);
    },
  );

  test('a field that comes seldom is waited for after a restart', async () => {
    const rig = await startInputRig({ fields: { rain: 'r' } });
    await rig.send({ r: false });
    await rig.pass(60);
    await rig.crash();
    await rig.send(...times(8, AIR));
    expect(rig.codes()).toEqual([]);
  });
});

describe.each(['fire', 'armed'])('a named %s', (input) => {
  const sensor = { fields: { [input]: 'state' } };

  test('that never arrives raises an alarm', async () => {
    const rig = await startInputRig(sensor);
    await rig.send(...times(4, AIR));
    expect(rig.complaint()).toContain(`its ${input} field "state" has never arrived`);
  });

  test('that is not understood raises an alarm, which no held state ends', async () => {
    const rig = await startInputRig({ ...sensor, changeOnly: true });
    await rig.send({ state: false }, { state: 'E17' }, AIR);
    expect(rig.complaint()).toContain('"E17", which is not understood');
  });

  test('that stops arriving raises an alarm', async () => {
    const rig = await startInputRig({ ...sensor, staleSeconds: 3 });
    await rig.send({ state: false }, ...times(4, AIR));
    expect(rig.complaint()).toContain('no longer arrives');
  });
});

test.each([
  ['rain', 'rain', 'Raining', 'none'],
  ['rain', 'rain', 'WET', 'No Rain'],
  ['windAlarm', 'wind', 'ALARM', 'calm'],
  ['fire', 'fire', 'alarm', 'Normal'],
  ['armed', 'armed', 'armed_away', 'DISARMED'],
  ['rain', 'rain', 'Nass', 'trocken', { nass: true, Trocken: false }],
  ['armed', 'armed', 0, 2, { 0: true, 2: false }],
])('%s (%s) follows %j and %j', async (input, hazard, on, off, words = undefined) => {
  const rig = await startInputRig({ fields: { [input]: 's' }, states: { [input]: words } });
  await rig.send({ s: on });
  expect(rig.hazards()).toEqual([hazard]);
  await rig.send({ s: off });
  expect([rig.hazards(), rig.complaint()]).toEqual([[], undefined]);
});

describe('a number for rain', () => {
  // Each step is a value, sent every ten minutes. `R` marks those that are rain.
  test.each([
    ['rain_mm', undefined, '12.4 12.4 12.7R 12.7 13R 13 0 0 0.3R'],
    ['rain_24h', undefined, '5 4 3 4R 4'],
    ['rain', 'total', '12.4 12.7R 12.7'],
    ['rain', 'rate', '2R 2R 2R 2R 2R 2R 2R 2R 0'],
    ['rain_rate', undefined, '2R 2R 2R 2R 2R 2R 2R 2R 0'],
    ['rain', undefined, '1R 1R 1R 1R 1R 1R 1R 1R 0 1R'],
    ['rain', undefined, '12.4R 12.4R 12.4R 12.4R 12.4 12.7R 12.7R 12.7R 12.7R 12.7R 12.7R 12.7 0'],
    ['rain', undefined, '0 3R 2R 2R 2R 2R 2R 2R 2R 2R 0'],
  ])('under %s, said to be %s: %s', async (key, rainIs, steps) => {
    const rig = await startInputRig({ fields: { rain: key }, rainIs });
    const judged = [];
    for (const amount of steps.split(' ').map(Number.parseFloat)) {
      await rig.send({ [key]: amount });
      judged.push(`${amount}${rig.hazards().includes('rain') ? 'R' : ''}`);
      await rig.pass(600);
    }
    expect(judged.join(' ')).toBe(steps);
  });

  test('that is an old total is known for one after a restart', async () => {
    const rig = await startInputRig({});
    await rig.send(...times(5, { rain: 12.4 }));
    await rig.crash(() => rig.retain({ rain: 12.4 }));
    await rig.send({ rain: 12.4 });
    expect(rig.hazards()).toEqual([]);
    await rig.crash(() => rig.retain({ rain: 12.7 }));
    expect(rig.hazards()).toEqual(['rain']);
  });
});

describe('a battery', () => {
  const shelly = (percent, present) => ({
    params: { 'devicepower:0': { battery: { percent }, external: { present } } },
  });

  test.each([
    [{}, 'z/d', { battery: 8 }, true],
    [{}, 'z/d', { battery: 80, battery_low: true }, true],
    [{}, 'z/d', { battery_ok: 0 }, true],
    [{}, 'z/d', { battery_ok: 1 }, false],
    [{}, 'z/d', { battery: 3.6 }, false],
    [{ fields: { battery: 'power.left' } }, 'z/d', { power: { left: 8 } }, true],
    [{ fields: { batteryLow: '!good' } }, 'z/d', { good: false }, true],
    [{ fields: { batteryLow: null } }, 'z/d', { battery: 8 }, false],
    [ZIGBEE, 'z/d', { battery: 4.5 }, true],
    [ZIGBEE, 'z/d', { battery_state: 'low' }, true],
    [{ preset: 'tasmota' }, 'tele/z/d/SENSOR', { ATC1: { Battery: 8 } }, true],
    [{ preset: 'esphome' }, 'z/d/sensor/battery/state', '8', true],
    [{ preset: 'shelly-gen1' }, 'z/d/sensor/battery', '8', true],
    [{ preset: 'shelly-gen2' }, 'z/d/events/rpc', shelly(8, false), true],
    [{ preset: 'shelly-gen2' }, 'z/d/events/rpc', shelly(0, true), false],
  ])('of %j, told on %s as %j, is low: %s', async (sensor, topic, message, isLow) => {
    const rig = await startInputRig(sensor);
    await rig.say(topic, message);
    expect(rig.codes().includes('battery-low')).toBe(isLow);
  });

  test('that hovers near its limit raises one alarm, until it is replaced', async () => {
    const rig = await startInputRig(ZIGBEE);
    const seen = [];
    for (const battery of [17, 15, 19, 14, 22, 100]) {
      await rig.send({ ...AIR, battery });
      seen.push(rig.codes().includes('battery-low'));
    }
    expect(seen).toEqual([false, true, true, true, true, false]);
  });

  test('level alone keeps no sensor alive', async () => {
    const rig = await startInputRig({ staleSeconds: 3 });
    await rig.send(AIR, ...times(4, { battery: 90 }));
    expect(rig.complaint()).toContain('no usable reading');
  });
});

describe('weather on a topic that is not read', () => {
  const ESPHOME = { preset: 'esphome' };
  const SHELLY = { preset: 'shelly-gen1' };

  test.each([
    [ESPHOME, 'sensor/wind_speed/state', '25', /sends "sensor\/wind_speed", which is not read.*"wind"/],
    [ESPHOME, 'binary_sensor/raining/state', 'OFF', /"binary_sensor\/raining".*"rain"/],
    [{ ...ESPHOME, fields: { wind: null } }, 'sensor/total_rain/state', '3', /"sensor\/total_rain"/],
    [SHELLY, 'sensor/gust', '25', /"sensor\/gust"/],
  ])('%j hearing %s limits the opening, live or retained', async (sensor, topic, payload, cause) => {
    const live = await startInputRig(sensor);
    await live.say(`z/d/${topic}`, payload);
    for (const rig of [live, await startInputRig(sensor, { [`z/d/${topic}`]: payload })]) {
      expect(rig.hazards()).toEqual(['weatherUnknown']);
      expect(rig.complaint()).toMatch(cause);
    }
  });

  test.each([
    [ESPHOME, 'sensor/wind_direction/state', '200'],
    [ESPHOME, 'binary_sensor/window/state', 'ON'],
    [ESPHOME, 'switch/rain_mode/state', 'ON'],
    [ESPHOME, 'sensor/wind_speed/state', 'nan'],
    [{ ...ESPHOME, fields: { wind: null } }, 'sensor/wind_speed/state', '25'],
    [{ ...ESPHOME, fields: { windAlarm: 'binary_sensor/wind' } }, 'binary_sensor/wind/state', 'OFF'],
    [{ ...ESPHOME, fields: { temperature: 'sensor/rain_tank' } }, 'sensor/rain_tank/state', '12'],
    [SHELLY, 'sensor/lux', '25'],
  ])('%j hearing %s is no cause for alarm', async (sensor, topic, payload) => {
    const rig = await startInputRig(sensor);
    await rig.say(`z/d/${topic}`, payload);
    expect([rig.hazards(), rig.complaint()]).toEqual([[], undefined]);
  });

  test('naming the topic ends the alarm', async () => {
    const rig = await startInputRig(ESPHOME);
    await rig.say('z/d/sensor/wind_speed/state', '2');
    await rig.reload('a', { fields: { wind: 'sensor/wind_speed' } });
    await rig.say('z/d/sensor/wind_speed/state', '2');
    expect([rig.hazards(), rig.complaint()]).toEqual([[], undefined]);
  });
});
