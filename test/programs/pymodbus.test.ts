import { join } from 'node:path';
import * as v from 'valibot';
import { expect, onTestFinished, test } from 'vitest';
import { hardwarePorts } from '../../src/drivers/hardware-ports.ts';
import { sensorOptions } from '../../src/drivers/options.ts';
import { SensorBank } from '../../src/drivers/sensor-bank.ts';
import { realClock } from '../../src/time/real-clock.ts';
import { openOutput } from '../core/remote/open-output.ts';
import {
  eventually,
  freePort,
  LOOPBACK,
  PROJECT_FOLDER,
  Program,
  temporaryFolder,
} from '../support/processes.ts';

const REGISTERS = {
  co2: { table: 'input', register: 0, type: 'float32' },
  temperature: { table: 'input', register: 2, scale: 0.1 },
  humidity: { table: 'holding', register: 0, scale: 0.1 },
  rain: { table: 'discrete', register: 9 },
};
const SAMPLE = { co2: 812, temperature: -5.5, humidity: 48, rain: 1 };

async function serve(kind, place) {
  const server = new Program([
    '/usr/bin/python3',
    join(PROJECT_FOLDER, 'test/support/modbus-server.py'),
    kind,
    place,
  ]);
  await server.logged(/ready/);
  return server;
}

/** The line appears only once its server is listening, and vanishes with it, as a USB adapter's does. */
async function serveRtu(line) {
  const socat = new Program([
    'socat',
    '-d',
    '-d',
    `pty,raw,echo=0,link=${line}`,
    `pty,raw,echo=0,link=${line}-far`,
  ]);
  await socat.logged(/starting data transfer loop/);
  const server = await serve('rtu', `${line}-far`);
  return { server, unplug: () => Promise.all([socat.end('SIGTERM'), server.end('SIGKILL')]) };
}

async function serveTcp(line) {
  const server = await serve('tcp', new URL(line).port);
  return { server, unplug: () => server.end('SIGKILL') };
}

function gateway() {
  const context = { clock: realClock, ports: hardwarePorts(realClock) };
  const bank = new SensorBank(context);
  return {
    sensor(json) {
      const seen = { samples: [], faults: [] };
      const subscription = bank
        .open(v.parse(sensorOptions, { intervalSeconds: 1, warmUpSeconds: 0, ...json }), (fault) =>
          seen.faults.push(fault),
        )
        .subscribe((sample) => seen.samples.push(sample));
      onTestFinished(() => subscription.unsubscribe());
      return seen;
    },
    output(json) {
      const output = openOutput(json, context);
      onTestFinished(() => output.close());
      return output;
    },
  };
}

test.each([
  ['RTU', async () => join(temporaryFolder(), 'ttyUSB0'), serveRtu],
  ['TCP', async () => `tcp://${LOOPBACK}:${await freePort()}`, serveTcp],
])(
  'over %s a register map and a coil share a line, and come back after it is lost',
  async (_, findLine, plugIn) => {
    const line = await findLine();
    const first = await plugIn(line);
    const { sensor, output } = gateway();
    const room = sensor({ driver: 'modbus', line, registers: REGISTERS });
    const wrong = sensor({ driver: 'modbus', line, registers: { co2: { table: 'input', register: 50 } } });
    const relay = output({ driver: 'modbus', line, register: 3 });
    relay.set(1);
    await first.server.logged(/wrote 3=1/);
    await eventually(() => expect(room.samples.at(-1)).toEqual(SAMPLE));
    await eventually(() => expect(wrong.faults.at(-1)).toMatch(/no such address/));

    await first.unplug();
    relay.set(0);
    await eventually(() => expect(relay.fault).toBeDefined());
    room.samples.length = 0;
    const second = await plugIn(line);
    await second.server.logged(/wrote 3=0/);
    await eventually(() => expect([room.samples.at(-1), relay.fault]).toEqual([SAMPLE, undefined]));
  },
);

test('an S8 is read beside an absent unit, and its self-calibration is switched off', async () => {
  const path = join(temporaryFolder(), 'ttyUSB0');
  const { server } = await serveRtu(path);
  const { sensor } = gateway();
  const absent = sensor({ driver: 'modbus', line: path, unit: 9, timeoutSeconds: 0.2, registers: REGISTERS });
  const s8 = sensor({ driver: 's8', path, unit: 0x68 });
  await server.logged(/wrote 31=0/);
  await eventually(() => expect(s8.samples.at(-1)).toEqual({ co2: 640 }));
  await eventually(() => expect(absent.faults[0]).toMatch(/No answer from Modbus unit 9/));
});

test('unit 0 over TCP is written with functions 15 and 16', async () => {
  const line = `tcp://${LOOPBACK}:${await freePort()}`;
  const { server } = await serveTcp(line);
  const { output } = gateway();
  const place = { driver: 'modbus', line, unit: 0, writeMultiple: true };
  output({ ...place, register: 2 }).set(1);
  output({ ...place, table: 'holding', register: 1, onValue: 300 }).set(1);
  await server.logged(/wrote 2=1/);
  await server.logged(/wrote 1=300/);
});
