// Every model that Zigbee2MQTT knows gets the entries of `init` and the commands of the driver, through its own converters.
import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { hasOffTimer } from '../../../src/actuators/mqtt/dialect.ts';
import { dialectOf } from '../../../src/actuators/mqtt/presets.ts';
import { valvesOf } from '../../../src/actuators/mqtt/zigbee.ts';
import { zigbeeEntries } from '../../../src/commissioning/broker/zigbee-entries.ts';
import { sampleReader } from '../../../src/drivers/mqtt/payload.ts';
import { sensorOptions } from '../../../src/drivers/options.ts';
import { MODELS } from '../../support/zigbee2mqtt.ts';
import { outputOptions } from './open-output.ts';

const parts = MODELS.flatMap((model) => {
  const { device } = model;
  return zigbeeEntries(device).map((found) => ({ ...found, model, device }));
});

/** Runs `check` on each entry of a kind. Returns the complaints, each after its model. */
async function complaintsOf(kind, minCount, check, all = parts) {
  const own = all.filter((part) => part.kind === kind);
  expect(own.length).toBeGreaterThanOrEqual(minCount);
  const complaints = [];
  // Some converters pause between two commands, or go on polling.
  vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval'] });
  for (const { model, device, entry } of own) {
    const dialect = dialectOf(outputOptions(entry), device);
    const send = async ([topic, payload], value = 0) => {
      const message = JSON.parse(payload.replace('{value}', value).replace('{offSeconds}', 360));
      const result = model.handle(topic.split('/').at(-1), message);
      await vi.advanceTimersByTimeAsync(5000);
      vi.clearAllTimers();
      return result;
    };
    const complaint = dialect.mismatch ?? (await check({ dialect, send, device }));
    if (complaint) complaints.push(`${model.label}: ${complaint}`);
  }
  vi.useRealTimers();
  return complaints;
}

const troubleIn = ({ errors, radio }) => errors[0] ?? (radio.length === 0 ? 'nothing was sent' : undefined);

test('the list keeps every model', () => {
  expect(MODELS.length).toBeGreaterThan(4000);
  expect(MODELS.filter(({ device }) => !device).map(({ label }) => label)).toEqual([]);
});

test('every relay is switched, and a repeat of "on" is answered', async () => {
  const complaints = await complaintsOf('relay', 1900, async ({ dialect, send }) => {
    const [on, off] = [await send(dialect.set), await send(dialect.off)];
    const asked = dialect.askState && (await send(dialect.askState));
    const isAnswered =
      on.state[dialect.states[0][1]] === 'ON' || asked?.radio.some(({ kind }) => kind === 'read');
    return troubleIn(on) ?? troubleIn(off) ?? (isAnswered ? undefined : 'no answer');
  });
  expect(complaints).toEqual([
    // This gas valve can only be shut.
    "Dawon DNS SG-V100-ZB: state: 'on' not allowed, choose between: off",
    // These leave the answer to the device.
    'Lidl PSBZS A1: no answer',
    'Tuya _TZE284_grxx6qek: no answer',
  ]);
});

test('a relay is said to have an off timer only if one goes on air', async () => {
  let timers = 0;
  const complaints = await complaintsOf('relay', 1900, async ({ dialect, send }) => {
    if (!hasOffTimer(dialect)) return undefined;
    timers += 1;
    const onAir = async (seconds) => {
      const { radio } = await send([dialect.set[0], dialect.set[1].replace('{offSeconds}', seconds)]);
      return JSON.stringify(radio, (key, value) => (key === 'seq' ? undefined : value));
    };
    return (await onAir(360)) === (await onAir(720)) ? 'the timer is dropped' : undefined;
  });
  expect(complaints).toEqual([]);
  expect(timers).toBeGreaterThan(1000);
});

test('every thermostat takes the set-points for on, off and rest, within its own range', async () => {
  const complaints = await complaintsOf('valve', 250, async ({ dialect, send, device }) => {
    const { min = 0, max = 100 } = valvesOf(device, 'setpoint').find(({ property }) =>
      dialect.set[1].includes(`"${property}"`),
    );
    for (const celsius of [26, 7, 18].map(dialect.scale.toDevice)) {
      const trouble =
        celsius < min || celsius > max ? 'out of range' : troubleIn(await send(dialect.set, celsius));
      if (trouble) return trouble;
    }
  });
  // The converters of these wait for the device to speak or to change its mode, which it never does here.
  expect(complaints.map((complaint) => complaint.split(':')[0])).toEqual([
    'Heiwa HPZERAD-V1',
    'Aqara TH-S04D',
    'Schneider Electric CCTFR6400',
    'Schneider Electric EER53000',
    'Schneider Electric EER51000',
  ]);
});

test('every valve that takes a position is opened to the top of its own range', async () => {
  const entry = { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'z/d', control: 'position' };
  const valves = MODELS.map((model) => ({ model, device: model.device, kind: 'valve', entry })).filter(
    ({ device }) => valvesOf(device, 'position').length === 1,
  );
  const tops = new Set();
  const check = async ({ dialect, send }) => {
    tops.add(dialect.scale.toDevice(100));
    return troubleIn(await send(dialect.set, dialect.scale.toDevice(100)));
  };
  expect(await complaintsOf('valve', 10, check, valves)).toEqual([]);
  expect(tops).toEqual(new Set([100, 255]));
});

test('every cover opens, shuts and stops', async () => {
  const complaints = await complaintsOf('cover', 170, async ({ dialect, send }) => {
    const moves = [
      await send(dialect.toEnd?.[0] ?? dialect.set, 0),
      await send(dialect.toEnd?.[100] ?? dialect.set, 100),
    ];
    return [...moves, await send(dialect.stop)].map(troubleIn).find(Boolean);
  });
  // Its converter times the motor, and needs the travel times among Zigbee2MQTT's options.
  expect(complaints).toEqual(['Zemismart ZM-CSW032-D: nothing was sent']);
});

test('every sensor is read under the keys that it exposes', () => {
  const sensors = parts.filter(({ kind }) => kind === 'sensor' || kind === 'weather');
  expect(sensors.length).toBeGreaterThan(500);
  const misread = sensors.filter(({ device, entry }) => {
    const named = (name) => device.features.filter((feature) => feature.name === name && feature.isReported);
    const measured = ['co2', 'temperature', 'humidity', 'pm25'].filter((name) => named(name).length > 0);
    const shutContacts = named('contact').map(({ property, valueOn }) => [
      property,
      valueOn === 'ON' ? 'ON' : true,
    ]);
    const message = Object.fromEntries([
      ...measured.flatMap(named).map(({ property }) => [property, 21]),
      ...shutContacts,
    ]);
    const sample = sampleReader(v.parse(sensorOptions, entry).fields)(message);
    return (
      measured.some((name) => sample[name] !== 21) || (shutContacts.length > 0 && sample.windowOpen !== 0)
    );
  });
  expect(misread.map(({ model }) => model.label)).toEqual([]);
});
