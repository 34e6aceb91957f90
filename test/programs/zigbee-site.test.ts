// The steps of docs/guide/all-zigbee.md, on Mosquitto, with a bridge that runs Zigbee2MQTT's own converters.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { eventually, Program, temporaryFolder } from '../support/processes.ts';
import { MODELS, modelNamed } from '../support/zigbee2mqtt.ts';

const BASE = 'site/zigbee';
const LOGIN = { username: 'casement', password: 'p4ss-word' };
const DEVICES = {
  'b12/air': modelNamed('SNZB-02'),
  'b12/radiator': modelNamed('TS0601_thermostat'),
  'b13/air': modelNamed('SNZB-02'),
  'b13/heater': modelNamed('ZBMINI'),
  'b14/air': modelNamed('SNZB-02'),
  'b14/heater': modelNamed('TS0601_switch_1_gang'),
};

/** A device obeys what its converter puts on air, and reports of itself only if that changes it. */
async function startBridge(url) {
  const client = await connectAsync(url, { ...LOGIN, reconnectPeriod: 0 });
  onTestFinished(() => client.end(true));
  const states = Object.fromEntries(Object.keys(DEVICES).map((name) => [name, {}]));
  client.on('message', async (topic, payload) => {
    const [, name, verb] = /^site\/zigbee\/(.+)\/(set|get)$/.exec(topic);
    const message = JSON.parse(payload);
    const { radio, state, errors } = await DEVICES[name].handle(verb, message);
    if (errors.length > 0 || radio.length === 0) return;
    const before = JSON.stringify(states[name]);
    if (verb === 'set') Object.assign(states[name], message);
    const after = JSON.stringify(states[name]);
    if (verb === 'get' || Object.keys(state).length > 0 || after !== before)
      client.publish(`${BASE}/${name}`, after);
  });
  await client.subscribeAsync([`${BASE}/+/+/set`, `${BASE}/+/+/get`]);
  // Lamps make the list far longer than any other message may be.
  const lamps = MODELS.filter(({ definition }) => definition.vendor === 'Innr').filter(({ exposes }) =>
    exposes.some(({ type }) => type === 'light'),
  );
  const list = JSON.stringify([
    ...lamps.map((model, index) => model.listed(`lamp${index}`)),
    ...Object.entries(DEVICES).map(([name, model]) => model.listed(name)),
  ]);
  expect(list.length).toBeGreaterThan(200_000);
  await client.publishAsync(`${BASE}/bridge/devices`, list, { retain: true, qos: 1 });
  await client.publishAsync(`${BASE}/bridge/state`, '{"state":"online"}', { retain: true, qos: 1 });
  return { client, states };
}

/** The command sees none of this machine's buses and ports. */
async function casement({ command, config, data, env }, ...words) {
  const empty = temporaryFolder();
  writeFileSync(join(empty, 'null'), '');
  const hide =
    'mount --bind /dev/null "$0/null" && mount --rbind "$0" /dev && mount -t tmpfs none /sys && exec "$@"';
  const args = [...command, ...words, '--config', config, '--data', data];
  const program = new Program(['unshare', '-rm', 'sh', '-c', hide, empty, ...args], { env });
  return { code: await program.exited, text: program.stdout + program.stderr };
}

test('init writes a Zigbee site, doctor names the heater with no timer, and the service drives them all', async () => {
  const broker = await Mosquitto.create();
  await broker.start(await broker.loginFor(LOGIN.username, LOGIN.password));
  const { client, states } = await startBridge(broker.url);
  const site = new Installation();
  rmSync(site.config);

  expect(await casement(site, 'init', '--broker', broker.url)).toMatchObject({
    code: 1,
    text: expect.stringContaining('No link'),
  });
  expect(await casement(site, 'init', '--list')).toMatchObject({ code: 2 });
  const url = broker.url.replace('//', `//${LOGIN.username}:${LOGIN.password}@`);
  const init = await casement(site, 'init', '--broker', url);
  const written = readFileSync(site.config, 'utf8');
  expect(init.text).toContain('Found the valve b12/radiator (Tuya TS0601_thermostat)');
  expect(init.text + written).not.toContain(LOGIN.password);
  const listed = await casement(site, 'init', '--broker', url, '--list', '--json');
  expect(JSON.parse(listed.text).devices.map(({ name }) => name)).toEqual(Object.keys(DEVICES));

  const edited = written.replaceAll('// "heating"', '"heating"');
  writeFileSync(
    site.config,
    edited.replace('"mqtt":', '"gateway": "g", "web": false, "cycleSeconds": 1, "mqtt":'),
  );
  site.env.CASEMENT_MQTT_PASSWORD = LOGIN.password;
  const { findings } = JSON.parse((await casement(site, 'doctor', '--json')).text);
  expect(findings.filter(({ subject }) => subject.startsWith('heating'))).toMatchObject([
    { subject: 'heating b13', level: 'ok' },
    { subject: 'heating b14', level: 'warning', message: expect.stringContaining('stays on') },
  ]);

  const service = site.start();
  await service.logged(/Alarm in b14: The heating would stay on/);
  await eventually(() => {
    for (const room of ['b12', 'b13', 'b14']) client.publish(`${BASE}/${room}/air`, '{"temperature":12}');
    expect(states).toMatchObject({
      'b12/radiator': { current_heating_setpoint: 26 },
      'b13/heater': { state: 'ON' },
      'b14/heater': { state: 'ON' },
    });
  });

  await service.end('SIGKILL');
  expect(await site.start('safe-state').exited).toBe(0);
  await eventually(() =>
    expect(states).toMatchObject({
      'b12/radiator': { current_heating_setpoint: 18 },
      'b13/heater': { state: 'OFF' },
      'b14/heater': { state: 'OFF' },
    }),
  );
});
