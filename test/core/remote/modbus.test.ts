import fc from 'fast-check';
import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { outputClaims } from '../../../src/actuators/options.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { EmulatedSerialPort } from '../../../src/drivers/emulated-serial-port.ts';
import { read } from '../../../src/drivers/modbus/driver.ts';
import { respondTo } from '../../../src/drivers/modbus/emulator.ts';
import { rtuExchange, tcpExchange, withCrc } from '../../../src/drivers/modbus/framing.ts';
import { modbusSensorOptions } from '../../../src/drivers/modbus/options.ts';
import { Unit } from '../../../src/drivers/modbus/unit.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { bytesOf, hexOf, watch } from '../drivers/harness.ts';
import { openOutput, outputOptions } from './open-output.ts';

const line = '/dev/ttyUSB0';
const CO2 = { co2: { table: 'input', register: 0 } };
const COVER = { driver: 'modbus-cover', register: 1, stop: { register: 2, value: 9 } };

function device(unit, tables) {
  return {
    ...tables,
    isOn: true,
    writes: [],
    answersTo(asked) {
      return this.isOn && asked === unit;
    },
    read: (table, address) => tables[table]?.[address],
    write(table, address, value) {
      if (tables[table]?.[address] === undefined) return false;
      this.writes.push(`${table} ${address}=${value}`);
      if (!this.isOnManual) tables[table][address] = value;
      return true;
    },
  };
}

function rig(...devices) {
  const clock = new VirtualClock();
  const requests = [];
  const wire = { echoes: false, respond: (bytes) => respondTo(bytes, devices) };
  const port = new EmulatedSerialPort((bytes) => {
    requests.push(hexOf(bytes.subarray(0, -2)));
    return Uint8Array.of(...(wire.echoes ? bytes : []), ...wire.respond(bytes));
  });
  const ports = { serial: vi.fn(async () => port.open()) };
  const sensor = (json) =>
    watch(clock, ports, (context) =>
      read(v.parse(modbusSensorOptions, { driver: 'modbus', line, ...json }), context),
    );
  async function output(json) {
    const opened = openOutput({ line, ...json }, { clock, ports });
    await vi.dynamicImportSettled();
    return opened;
  }
  return { clock, port, ports, requests, wire, sensor, output };
}

test('the CRC has its check value, low byte first', () => {
  expect(hexOf(withCrc(Buffer.from('123456789')).subarray(-2))).toBe('37 4B');
});

test('a reply is found after any noise, only when whole, and never with a bit flipped', () => {
  const reply = bytesOf('FE 04 02 01 90 AC D8');
  const { findReply } = rtuExchange({ unit: 0xfe, functionCode: 4, address: 3, argument: 1 });
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(6), fc.nat(7), (noise, at, bit) => {
      expect(hexOf(findReply(Buffer.concat([noise, reply])))).toBe('04 02 01 90');
      expect(findReply(Buffer.from(reply.subarray(0, at)))).toBeUndefined();
      expect(findReply(Buffer.from(reply.with(at, reply[at] ^ (1 << bit))))).toBeUndefined();
    }),
    { seed: 1 },
  );
});

test("over TCP, another transaction's reply is not taken", () => {
  const { frame, findReply } = tcpExchange({ unit: 1, functionCode: 3, address: 16, argument: 1 }, 0x0102);
  expect(hexOf(frame)).toBe('01 02 00 00 00 06 01 03 00 10 00 01');
  expect(findReply(Buffer.from(bytesOf('01 01 00 00 00 05 01 03 02 00 07')))).toBeUndefined();
  expect(hexOf(findReply(Buffer.from(bytesOf('01 02 00 00 00 05 01 03 02 00 07'))))).toBe('03 02 00 07');
});

test.each([
  [{ scale: 0.1 }, [0xffc9], -5.5],
  [{ scale: 0.1 }, [0], 0],
  [{ type: 'uint16', scale: 0.001 }, [40_000], 40],
  [{ type: 'int32', scale: 0.01 }, [0xffff, 0xfdda], -5.5],
  [{ type: 'uint32', wordOrder: 'low-first', scale: 0.0001 }, [0x0d40, 3], 20],
  [{ type: 'float32' }, [0x41d9, 0xe7ff], 27.238],
  [{ type: 'float32', wordOrder: 'low-first' }, [0, 0xc0b0], -5.5],
  [{ type: 'float32' }, [0x7fc0, 0], undefined],
  [{}, [0x7fff], undefined],
  [{ type: 'uint16' }, [0xffff], undefined],
])('%j reads %j as %s', async (entry, holding, temperature) => {
  const { clock, sensor } = rig(device(1, { holding }));
  const { samples } = sensor({ registers: { temperature: { table: 'holding', register: 0, ...entry } } });
  await clock.advance(1000);
  expect(samples).toEqual([{ temperature }]);
});

test('registers that touch are read together, in our units, and a wrong address costs only itself', async () => {
  const { clock, sensor, requests, ports } = rig(
    device(7, { input: [320, 0x444b, 0, 36], discrete: [0, 1] }),
  );
  const input = (register, more) => ({ table: 'input', register, ...more });
  const { samples, faults } = sensor({
    ...{ unit: 7, baudRate: 19_200, parity: 'even', stopBits: 2, temperatureUnit: 'F', windUnit: 'km/h' },
    registers: {
      wind: input(3),
      co2: input(1, { type: 'float32' }),
      temperature: input(0, { scale: 0.1 }),
      humidity: input(9),
      windowOpen: { table: 'discrete', register: 0, invert: true },
      rain: { table: 'discrete', register: 1 },
    },
  });
  await clock.advance(1000);
  expect(requests).toEqual(['07 02 00 00 00 02', '07 04 00 00 00 04', '07 04 00 09 00 01']);
  expect(samples).toEqual([{ co2: 812, temperature: 0, wind: 10, windowOpen: 1, rain: 1 }]);
  expect(faults).toEqual([expect.stringMatching(/Cannot read input 9 of Modbus unit 7 .* no such address/)]);
  expect(ports.serial.mock.calls).toEqual([[line, 19_200, { parity: 'even', stopBits: 2 }]]);
});

test('a weather station gives the direction of the wind, and its light in lux', async () => {
  const { clock, sensor } = rig(device(1, { input: [2250, 61_000] }));
  const windDirection = { table: 'input', register: 0, scale: 0.1 };
  const sun = { table: 'input', register: 1, type: 'uint16' };
  const { samples } = sensor({ sunUnit: 'lux', registers: { windDirection, sun } });
  await clock.advance(1000);
  expect(samples).toEqual([{ windDirection: 225, sun: 500 }]);
});

test('six dead units delay a sensor and a relay by one timeout at most', async () => {
  const live = device(1, { input: [700], coil: [0] });
  const { clock, sensor, output } = rig(live);
  const dead = [2, 3, 4, 5, 6, 7].map((unit) => sensor({ unit, registers: CO2 }));
  const { sampleTimesMs, faults } = sensor({ registers: CO2 });
  const relay = await output({ driver: 'modbus', register: 0 });
  await clock.advance(10_000);
  for (let turn = 1; turn <= 40; turn += 1) {
    relay.set(turn % 2);
    await clock.advance(1400);
    expect(live.coil).toEqual([turn % 2]);
  }
  const gapsMs = sampleTimesMs.slice(1).map((atMs, index) => atMs - sampleTimesMs[index]);
  expect(gapsMs.length).toBeGreaterThan(10);
  expect(Math.max(...gapsMs)).toBeLessThan(6400);
  expect([faults, relay.fault]).toEqual([[], undefined]);
  expect(dead[0].faults[0]).toMatch(/No answer from Modbus unit 2 on \/dev\/ttyUSB0 at 9600 8N1/);
});

test('the port is closed with its last user, and a reload may change its settings', async () => {
  const { clock, sensor, output, port, ports } = rig(device(1, { input: [700], coil: [0] }));
  const relay = await output({ driver: 'modbus', register: 0 });
  const first = sensor({ registers: CO2 });
  await clock.advance(1000);
  first.subscription.unsubscribe();
  expect(() => port.open()).toThrow(/in use/);
  const second = sensor({ registers: CO2, baudRate: 19_200 });
  await clock.advance(1000);
  expect([second.samples, ports.serial.mock.lastCall[1]]).toEqual([[{ co2: 700 }], 19_200]);
  second.subscription.unsubscribe();
  await relay.close();
  await clock.advance(0);
  expect(() => port.open()).not.toThrow();
});

test('a relay feeds its watchdog, and is put right after a restart and after a replug', async () => {
  const board = device(1, { coil: [0], holding: [0] });
  const { clock, output, port } = rig(board);
  const relay = await output({ driver: 'modbus', register: 0, watchdog: { register: 0, value: 360 } });
  relay.set(1);
  await clock.advance(121_000);
  expect(board.writes).toEqual(['coil 0=1', 'holding 0=360', 'coil 0=1', 'holding 0=360']);

  board.coil[0] = 0;
  await clock.advance(21_000);
  expect([board.coil, relay.fault]).toEqual([[1], undefined]);

  port.unplug();
  relay.set(0);
  await clock.advance(30_000);
  expect(relay.fault).toMatch(/no such serial port/);
  port.replug();
  await clock.advance(11_000);
  expect([board.coil, relay.fault]).toEqual([[0], undefined]);
});

test('a relay that acknowledges and does not switch stays a fault', async () => {
  const board = Object.assign(device(1, { holding: [0x200] }), { isOnManual: true });
  const { clock, output } = rig(board);
  const relay = await output({
    driver: 'modbus',
    table: 'holding',
    register: 0,
    onValue: 0x100,
    offValue: 0x200,
  });
  relay.set(1);
  await clock.advance(60_000);
  expect(board.writes).toEqual(Array(3).fill('holding 0=256'));
  await clock.advance(61_000);
  expect(relay.fault).toBe('the device was told 1, and reports 0');
});

test('a register that cannot be read back is no fault', async () => {
  const board = { ...device(1, { coil: [0] }), read: () => undefined };
  const { clock, output } = rig(board);
  const relay = await output({ driver: 'modbus', register: 0 });
  relay.set(1);
  await clock.advance(100_000);
  expect([board.writes, relay.fault]).toEqual([['coil 0=1'], undefined]);
});

test('a thermostat is written once a change, in its own unit, and rests when the gateway stops', async () => {
  const head = device(1, { holding: [0] });
  const { clock, output } = rig(head);
  const valve = await output({
    driver: 'modbus-valve',
    control: 'setpoint',
    register: 0,
    temperatureUnit: 'F',
  });
  valve.set(1);
  await clock.advance(4 * 3_600_000);
  await Promise.all([valve.close(), clock.advance(1000)]);
  expect(head.writes).toEqual(['holding 0=790', 'holding 0=640']);
});

test('a move that is still waiting for the line is withdrawn by a stop', async () => {
  const motor = device(1, { holding: [0, 0, 0] });
  const { clock, output, sensor } = rig(motor);
  const cover = await output(COVER);
  sensor({ unit: 2, registers: CO2 });
  await clock.advance(100);
  cover.set(1);
  await clock.advance(100);
  cover.release();
  await clock.advance(600_000);
  expect(motor.writes).toEqual(['holding 2=9']);
});

test('an off that is still waiting for the line outlasts a release and a close', async () => {
  const board = device(1, { coil: [1] });
  const { clock, output } = rig(board);
  const relay = await output({ driver: 'modbus', register: 0 });
  relay.set(0);
  relay.release();
  await Promise.all([relay.close(), clock.advance(1000)]);
  expect(board.coil).toEqual([0]);
});

test('closing gives up on a dead unit', async () => {
  const { clock, output } = rig();
  const relay = await output({ driver: 'modbus', register: 0, timeoutSeconds: 3 });
  relay.set(0);
  let isClosed = false;
  void relay.close().then(() => {
    isClosed = true;
  });
  await clock.advance(12_000);
  expect(isClosed).toBe(true);
});

test('devices share a serial line only if they agree on its settings', () => {
  const shared = (json) => outputClaims(outputOptions({ ...COVER, line, ...json })).at(-1).sharedAs;
  expect(shared({ unit: 2 })).toBe(shared({}));
  expect(shared({ parity: 'even' })).not.toBe(shared({}));
  expect(() => outputOptions({ ...COVER, line: 'plc:502' })).toThrow(/tcp:\/\/host:502/);
});

/** Writes once, and gives the error's message if that fails. */
async function outcomeOfWrite({ clock, ports }, table, address, value) {
  const unit = new Unit(outputOptions({ ...COVER, line }), { clock, ports });
  const outcome = unit.write(table, address, value).then(
    () => 'written',
    ({ message }) => message,
  );
  await clock.advance(5000);
  unit.close();
  return outcome;
}

test.each(['coil', 'holding'])(
  "an adapter's echo is not taken for the reply to a write of a %s",
  async (table) => {
    const board = Object.assign(device(1, { [table]: [0] }), { isOn: false });
    const bench = rig(board);
    bench.wire.echoes = true;
    expect(await outcomeOfWrite(bench, table, 0, 1)).toMatch(/^No answer from Modbus unit 1/);
    board.isOn = true;
    expect(await outcomeOfWrite(bench, table, 5, 1)).toMatch(/no such address/);
    expect(await outcomeOfWrite(bench, table, 0, 1)).toBe('written');
    expect(board.writes).toEqual([`${table} 0=1`]);
  },
);

test('an adapter that is changed for one with an echo, or without, is followed', async () => {
  const board = device(1, { coil: [0] });
  const bench = rig(board);
  const relay = await bench.output({ driver: 'modbus', register: 0 });
  for (const echoes of [false, true, false]) {
    bench.wire.echoes = echoes;
    await bench.clock.advance(11_000);
    relay.set(Number(echoes));
    await bench.clock.advance(30_000);
    expect([board.coil, relay.fault]).toEqual([[Number(echoes)], undefined]);
    board.isOn = false;
    expect(await outcomeOfWrite(bench, 'coil', 0, 0)).toMatch(/^No answer/);
    board.isOn = true;
  }
});

test('a device that ignores reads is still written', async () => {
  const board = device(1, { coil: [1] });
  const bench = rig(board);
  bench.wire.respond = (bytes) => (bytes[1] === 5 ? respondTo(bytes, [board]) : []);
  expect([await outcomeOfWrite(bench, 'coil', 0, 0), board.coil]).toEqual(['written', [0]]);
});

test.each([
  {
    table: 'coil',
    echoes: false,
    single: '01 05 00 0A FF 00',
    on: '01 0F 00 0A 00 01 01 01',
    off: '01 0F 00 0A 00 01 01 00',
  },
  {
    table: 'holding',
    echoes: true,
    single: '01 06 00 0A 01 02',
    on: '01 10 00 0A 00 01 02 01 02',
    off: '01 10 00 0A 00 01 02 00 00',
  },
])('a $table that takes only multiple writes is found out once, or can be named so', async (given) => {
  for (const writeMultiple of [false, true]) {
    const { clock, output, requests, wire } = rig();
    wire.echoes = given.echoes;
    wire.respond = (bytes) =>
      withCrc(bytes[1] >= 15 ? bytes.subarray(0, 6) : Uint8Array.of(1, bytes[1] | 0x80, 1));
    const relay = await output({
      driver: 'modbus',
      table: given.table,
      register: 10,
      onValue: 0x102,
      writeMultiple,
    });
    for (const value of [1, 0]) {
      relay.set(value);
      await clock.advance(30_000);
    }
    const writes = requests.filter((request) => !/^01 0[13]/.test(request));
    expect(writes).toEqual([...(writeMultiple ? [] : [given.single]), given.on, given.off]);
    expect(relay.fault).toBeUndefined();
  }
});

test.each([
  (place) => ({ sensors: { wall: { driver: 'modbus', registers: CO2, ...place } } }),
  (place) => ({ heating: { driver: 'modbus', register: 0, ...place } }),
  (place) => ({ heating: { driver: 'modbus-valve', control: 'setpoint', register: 0, ...place } }),
  (place) => ({ fan: { driver: 'modbus-fan', register: 0, airflowM3PerHour: 500, ...place } }),
  (place) => ({ window: { ...COVER, ...place } }),
])('unit 0 is taken over TCP, and refused on a serial line, where it is a broadcast (%#)', (roomWith) => {
  const siteOn = (line) => () => {
    const b12 = { sensors: { wall: { driver: 'simulated' } }, ...roomWith({ line, unit: 0 }) };
    parseSite(JSON.stringify({ rooms: { b12 } }), 'site.json');
  };
  expect(siteOn('tcp://127.0.0.1')).not.toThrow();
  expect(siteOn(line)).toThrow(/unit.*from 1 to 255 on a serial line/);
});
