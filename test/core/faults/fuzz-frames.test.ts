import fc from 'fast-check';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { Bme280Emulator } from '../../../src/drivers/bme280/emulator.ts';
import { Ds18b20Emulator } from '../../../src/drivers/ds18b20/emulator.ts';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import { rtuExchange, tcpExchange, valuesIn, withCrc } from '../../../src/drivers/modbus/framing.ts';
import { kindOf, sensorOptions } from '../../../src/drivers/options.ts';
import { QUANTITIES } from '../../../src/drivers/sample.ts';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { encodeWords } from '../../../src/drivers/sensirion-words.ts';
import { Sht3xEmulator } from '../../../src/drivers/sht3x/emulator.ts';
import { Sht4xEmulator } from '../../../src/drivers/sht4x/emulator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { awkwardJson, damagedJson, fuzzing } from '../../faults/damage.ts';
import { watch } from '../drivers/harness.ts';

const AIR = { co2Ppm: 800, temperatureC: 21, humidityPercent: 45 };
const PROGRAMMING_ERROR = /undefined|out of range|outside (of )?buffer|outside the bounds|is not a function/i;

const numbersIn = (samples) => samples.flatMap(Object.values).filter((value) => value !== undefined);

/** Words with good checksums get past the first guard. */
const noise = fc.oneof(
  fc.uint8Array({ maxLength: 30, size: 'max' }),
  fc.array(fc.nat(0xffff), { minLength: 6, maxLength: 6 }).map(encodeWords),
);

test.each([
  ['scd30', Scd30Emulator, 'garbage'],
  ['sht3x', Sht3xEmulator, 'garbage'],
  ['sht4x', Sht4xEmulator, 'garbage'],
  ['bme280', Bme280Emulator, 'garbage'],
  ['ds18b20', Ds18b20Emulator, 'scratchpad'],
])(
  'any bytes from a %s give numbers or a clear fault, and the driver recovers',
  async (driver, Chip, fault) => {
    const options = v.parse(sensorOptions, {
      driver,
      ...(Chip === Ds18b20Emulator && { id: '28-0316a2795aff' }),
    });
    const { read } = await kindOf(options).load();
    const spells = fc.array(fc.tuple(fc.option(noise), fc.nat(20_000)), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(spells, async (spells) => {
      const clock = new VirtualClock();
      const chip = new Chip(() => AIR, clock);
      const { samples, faults } = watch(clock, emulatedPorts(chip), (context) => read(options, context));
      for (const [bytes, durationMs] of spells) {
        chip.fault = bytes ? { [fault]: bytes } : undefined;
        await clock.advance(durationMs);
      }
      chip.fault = undefined;
      expect(numbersIn(samples.splice(0)).every(Number.isFinite)).toBe(true);
      await clock.advance(3 * MINUTE_MS);
      expect(faults.join()).not.toMatch(PROGRAMMING_ERROR);
      expect(samples.at(-1).temperature).toBeCloseTo(AIR.temperatureC, 0);
    });
    await fc.assert(property, fuzzing(60));
  },
);

test('any Modbus reply that is accepted holds every value that was asked for', () => {
  const request = fc.record({
    unit: fc.constant(1),
    functionCode: fc.integer({ min: 1, max: 4 }),
    address: fc.nat(3),
    argument: fc.integer({ min: 1, max: 9 }),
  });
  // Small bytes are often the unit, the function and the length.
  const body = fc.uint8Array({ max: 4, maxLength: 8 });
  let accepted = 0;
  const property = fc.property(request, noise, body, (request, before, body) => {
    const frame = Uint8Array.of(1, request.functionCode, ...body);
    const replies = [
      rtuExchange(request).findReply(Buffer.concat([before, withCrc(frame)])),
      tcpExchange(request, 7).findReply(Buffer.from([...before, 0, 7, 0, 0, 0, frame.length, ...frame])),
    ];
    for (const reply of replies.filter((reply) => reply?.[0] === request.functionCode)) {
      accepted += 1;
      expect(valuesIn(reply, request).filter(Number.isInteger)).toHaveLength(request.argument);
    }
  });
  fc.assert(property, fuzzing(2000));
  expect(accepted).toBeGreaterThan(0);
});

const everything = (value) => Object.fromEntries(QUANTITIES.map((quantity) => [quantity, value(quantity)]));

test.each([
  [{ fields: everything((quantity) => quantity) }, everything(() => 1)],
  [
    { preset: 'zigbee2mqtt' },
    { co2: 800, temperature: 21, contact: true, last_seen: '2027-01-11T08:00:00Z' },
  ],
  [
    { preset: 'tasmota' },
    { SCD40: { CarbonDioxide: 800, Temperature: 70 }, DS18B20: { Id: '1' }, TempUnit: 'F' },
  ],
  [{ preset: 'shelly-gen2' }, { method: 'NotifyStatus', params: { 'temperature:0': { tC: 21 } } }],
  [{ preset: 'airgradient' }, { rco2: 800, atmp: 21, rhum: 45 }],
  [{ preset: 'esphome' }, { state: 800 }],
])('any message for an MQTT sensor with %j gives numbers or nothing', async (settings, good) => {
  const options = v.parse(sensorOptions, { driver: 'mqtt', topic: 'desk', ...settings });
  const { read } = await kindOf(options).load();
  const listeners = [];
  const broker = {
    listen: (_topic, _kind, listener) => listeners.push(listener) && (() => {}),
    onLink: () => () => {},
  };
  const { samples } = watch(new VirtualClock(), undefined, (context) =>
    read(options, { ...context, broker }),
  );
  const json = fc.oneof(awkwardJson, damagedJson(good)).map((json) => JSON.stringify(json));
  const property = fc.property(fc.oneof(fc.string(), json), fc.boolean(), (payload, isRetained) => {
    for (const listener of listeners) listener(payload, 'desk', isRetained, Buffer.from(payload));
  });
  fc.assert(property, fuzzing(1000));
  expect(numbersIn(samples).length).toBeGreaterThan(0);
  expect(numbersIn(samples).filter((value) => !Number.isFinite(value))).toEqual([]);
});
