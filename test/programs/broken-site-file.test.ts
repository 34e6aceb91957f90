import { once } from 'node:events';
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAedes } from '../support/aedes.ts';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { Observer, withAlarm } from '../support/observer.ts';
import { eventually, LOOPBACK } from '../support/processes.ts';

const rooms = { lab: { ...mqttRoom('lab'), heating: gpioOutputs(1).heating }, hall: mqttRoom('hall') };
const COLD = { co2: 450, temperature: 12 };
const copyOf = ({ data }) => join(data, 'last-good-site.json');

async function afterGoodRun(site = {}, prepare = (_) => {}) {
  const installation = new Installation({ rooms, ...site });
  const gpio = new GpioRig(installation);
  prepare(installation);
  const service = installation.start();
  await service.logged(/Running/);
  await service.end('SIGTERM');
  return { installation, gpio };
}

test.each([
  ['broken', ({ config }) => writeFileSync(config, '{ "rooms": '), /line 1/],
  ['missing', ({ config }) => rmSync(config), /no such file/],
  [
    'naming a missing file',
    (each) => each.configure({ mqtt: { url: 'mqtt://127.0.0.1:1', username: 'u', passwordFile: 'absent' } }),
    /absent/,
  ],
])('with the site file %s, rooms are heated on its copy until a good reload', async (_, spoil, cause) => {
  const { installation, gpio } = await afterGoodRun();
  expect(statSync(copyOf(installation)).mode & 0o777).toBe(0o600);
  spoil(installation);
  const { observer } = await installation.startObserved();
  await observer.publish('sensors/lab', COLD);
  await eventually(() => expect(gpio.pinsOn()).toEqual([PINS.heat]));
  expect(await installation.ask('reload').exited).toBe(2);
  await observer.stateBecomes(withAlarm('site-file-broken', cause));

  installation.configure({ rooms, timezone: 'Europe/Paris' });
  expect(await installation.ask('reload').exited).toBe(0);
  await observer.stateBecomes({ alarms: [] });
  expect(readFileSync(copyOf(installation), 'utf8')).toContain('Europe/Paris');
});

test.each([
  ['there is no copy', (each) => rmSync(copyOf(each))],
  ['the copy is damaged', (each) => writeFileSync(copyOf(each), '{')],
  ['the copy is of another file', (each) => Object.assign(each, { config: join(each.folder, 'other.json') })],
  ['there is no pin map', ({ data }) => rmSync(join(data, 'pin-map.json'))],
  [
    'the copy is older than the wiring',
    async (each) => {
      copyFileSync(copyOf(each), join(each.folder, 'old'));
      each.configure({ rooms: { lab: { ...rooms.lab, heating: { ...rooms.lab.heating, pin: 5 } } } });
      await (await each.startObserved()).service.end('SIGTERM');
      copyFileSync(join(each.folder, 'old'), copyOf(each));
    },
  ],
])('a broken site file stops the service if %s', async (_, spoil) => {
  const { installation, gpio } = await afterGoodRun();
  await spoil(installation);
  writeFileSync(installation.config, '{ "rooms": ');
  const service = installation.start();
  expect(await service.exited).toBe(2);
  expect(service.stderr).toContain('line 1');
  expect(gpio.switchedOn()).toEqual([]);
});

test.each([
  ['"lab":{"serviceLock":true "x":1,', { lab: true, hall: false }],
  ['"lab":{serviceLock: True,', { lab: true, hall: true }],
  ['"lab":{/* "serviceLock":true, */ oops,', { lab: false, hall: false }],
])('a broken site file with %s locks %j', async (edit, locked) => {
  const { installation } = await afterGoodRun();
  writeFileSync(installation.config, readFileSync(installation.config, 'utf8').replace('"lab":{', edit));
  const { observer } = await installation.startObserved();
  for (const room of ['lab', 'hall']) await observer.stateBecomes({ locked: locked[room] }, room);
});

test("the copy finds files beside the site file, and rooms are controlled when the broker's password is gone", async () => {
  const url = await startAedes();
  const password = ({ folder }) => join(folder, 'password');
  const { installation } = await afterGoodRun(
    { mqtt: { url, username: 'u', passwordFile: 'password' } },
    (each) => writeFileSync(password(each), 'secret'),
  );
  const text = readFileSync(installation.config);
  rmSync(installation.config);
  await (await installation.startObserved()).service.end('SIGTERM');

  writeFileSync(installation.config, text);
  rmSync(password(installation));
  await installation.start().logged(/No link to the broker.*password/);
  const status = installation.ask('status', '--json');
  await status.exited;
  expect(JSON.parse(status.stdout).rooms.lab).toMatchObject(
    withAlarm('site-file-broken', /restart.*password/),
  );
});

test("rooms are controlled when another program has taken the embedded broker's port", async () => {
  const other = createServer().listen(0, LOOPBACK);
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const embeddedPort = other.address().port;
  await once(other.close(), 'close');
  const { installation } = await afterGoodRun({ mqtt: { embeddedPort } });
  await once(other.listen(embeddedPort, LOOPBACK), 'listening');
  await installation.start().logged(/Alarm in lab: The site file cannot be used.*restart.*port/i);
  expect(await installation.ask('status').exited).toBe(0);
});

test('safe-state reaches remote outputs by the copy', async () => {
  const url = await startAedes();
  const observer = await Observer.connect(url);
  const lab = { ...mqttRoom('lab'), heating: { driver: 'mqtt', topic: 'heater' } };
  const installation = new Installation({ mqtt: { url }, rooms: { lab } });
  const { service } = await installation.startObserved();
  await eventually(() => statSync(copyOf(installation)));
  await service.end('SIGKILL');
  rmSync(installation.config);
  const sent = [];
  observer.client.on('message', (topic, payload) => topic === 'heater' && sent.push(String(payload)));
  await observer.client.subscribeAsync('heater');
  expect(await installation.start('safe-state').exited).toBe(0);
  await eventually(() => expect(sent).toEqual(['OFF']));
});

test('a start knows from the copy that a locked room with no motor has been renamed', async () => {
  const installation = new Installation();
  const { service } = await installation.startObserved();
  await installation.ask('lock', 'lab').exited;
  await service.end('SIGTERM');
  installation.configure({ rooms: { art: mqttRoom('lab') } });
  await (await installation.startObserved()).observer.stateBecomes({ locked: true }, 'art');
});
