import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { announcedTopics } from '../../src/hub/home-assistant/announcements.ts';
import { SECOND_MS } from '../../src/time/clock.ts';
import { Assistant, startDiscovered } from '../support/assistant.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { eventually, outputOf, PROJECT_FOLDER } from '../support/processes.ts';

const RENDER = ['/usr/bin/python3', join(PROJECT_FOLDER, 'test/support/render-templates.py')];
const AIR = { co2: 612, temperature: 21.5, humidity: 48, windowOpen: false };

async function render(jobs) {
  return JSON.parse(await outputOf([...RENDER, JSON.stringify(jobs)]));
}

/** What each template that reads the state gives, by `component` or `component.key`. */
async function renderState(components, variables) {
  const templates = Object.entries(components).flatMap(([name, component]) =>
    Object.entries(component)
      .filter(([key]) => key.endsWith('_template') && !/^set_|command_/.test(key))
      .map(([key, text]) => [
        key === 'value_template' ? name : `${name}.${key.replace('_template', '')}`,
        text,
      ]),
  );
  const results = await render(templates.map(([, text]) => [text, variables]));
  return Object.fromEntries(templates.map(([name], index) => [name, results[index]]));
}

async function start(options = {}) {
  const mosquitto = await Mosquitto.started();
  const assistant = await Assistant.connect(mosquitto.url);
  const rig = await startDiscovered(mosquitto.url, options);
  await rig.run(1, { wall: AIR });
  await eventually(() => expect(assistant.componentsOf('b12')).toHaveProperty('co2'));
  const components = assistant.componentsOf('b12');
  const published = async () => {
    await rig.clock.advance(SECOND_MS);
    const { wallMs, reason } = rig.state();
    return assistant.observer.stateBecomes({ time: new Date(wallMs).toISOString(), reason }, 'b12');
  };
  return {
    mosquitto,
    assistant,
    rig,
    components,
    published,
    shown: async () => renderState(components, { value_json: await published() }),
    async send(topic, payload) {
      expect(topic).toBe('casement/test/rooms/b12/set');
      expect(await assistant.observer.command(payload, 'b12')).toEqual({ id: null, ok: true });
    },
  };
}

test('entities show the state, and what is unknown is None', async () => {
  const { rig, components, shown, published } = await start();
  expect(await shown()).toEqual({
    co2: '612',
    temperature: '21.5',
    humidity: '48',
    contact: 'OFF',
    reason: rig.state().reason,
    mode: 'auto',
    problem: 'OFF',
    'problem.json_attributes': '{"alarms": []}',
    alarms: 'No alarms',
    window: 'closed',
    'window.position': '0',
    window_until: 'None',
    'heating.mode_state': 'heat',
    'heating.action': 'idle',
    'heating.current_temperature': '21.5',
    'heating.temperature_state': '20',
    heating_until: 'None',
    quiet: 'OFF',
    quiet_until: 'None',
    away: 'OFF',
    away_until: 'None',
    presence: 'auto',
  });

  await rig.run(20);
  const silent = await shown();
  expect(silent).toMatchObject({
    co2: 'None',
    temperature: 'None',
    humidity: 'None',
    contact: 'None',
    'heating.current_temperature': 'None',
    mode: 'fallback',
    problem: 'ON',
    alarms: expect.stringContaining('No sensor gives usable CO2'),
  });
  expect(JSON.parse(silent['problem.json_attributes'])).toEqual({ alarms: rig.state().alarms });

  const codes = ['air-stale', 'too-cold', 'too-hot', 'battery-low', 'duplicate-gateway'];
  const alarms = codes.map((code) => ({ code, message: `What to do about "${code}" at 12 °C.` }));
  const alarmed = await renderState(components, { value_json: { ...(await published()), alarms } });
  expect(alarmed).toMatchObject({ problem: 'ON', alarms: alarms.map(({ message }) => message).join(' ') });
  expect(JSON.parse(alarmed['problem.json_attributes'])).toEqual({ alarms });

  const state = { ...(await published()), reason: '{{ 7*7 }}'.repeat(40), window: null, heating: null };
  expect(await renderState(components, { value_json: state })).toMatchObject({
    reason: `${state.reason.slice(0, 254)}…`,
    window: 'None',
    'window.position': 'None',
    'heating.action': 'None',
  });
  // The empty message that clears a removed room's state.
  expect(new Set(Object.values(await renderState(components, { value: '' })))).toEqual(new Set(['None']));
});

test.each([
  [true, 30],
  [{ prefix: 'homeassistant', statusTopic: 'homeassistant/status', minutes: 12, awayDays: 14 }, 12],
])('with %j, rendered commands take effect and end after %i minutes', async (options, minutes) => {
  const { rig, components, shown, send } = await start({ options });
  const { window, heating, quiet, auto } = components;
  const [toPosition, toTemperature] = await render([
    [window.set_position_template, { position: 57 }],
    [heating.temperature_command_template, { value: 24.5 }],
  ]);
  const ends = new Date(rig.clock.wallMs() + minutes * 60_000).toISOString();
  await send(window.set_position_topic, toPosition);
  await send(heating.temperature_command_topic, toTemperature);
  await send(quiet.command_topic, quiet.payload_on);
  expect(await shown()).toMatchObject({
    mode: 'override',
    window: 'open',
    'window.position': '57',
    'heating.temperature_state': '24.5',
    quiet: quiet.state_on,
    window_until: ends,
    heating_until: ends,
    quiet_until: ends,
  });
  const released = { mode: 'auto', 'heating.temperature_state': '20', quiet: 'OFF', window_until: 'None' };
  await rig.run(minutes + 1, { wall: AIR });
  expect(await shown()).toMatchObject(released);

  await send(window.command_topic, window.payload_open);
  await send(quiet.command_topic, quiet.payload_on);
  await send(quiet.command_topic, quiet.payload_off);
  expect(await shown()).toMatchObject({ 'window.position': '100', quiet: quiet.state_off });
  await send(window.command_topic, window.payload_close);
  await send(heating.temperature_command_topic, toTemperature);
  await rig.run(10, { wall: { ...AIR, temperature: 18 } });
  expect(await shown()).toMatchObject({ window: 'closed', mode: 'override', 'heating.action': 'heating' });
  await send(auto.command_topic, auto.payload_press);
  expect(await shown()).toMatchObject(released);
});

test('turning the heating off is the away switch, and people who are there are warmed all the same', async () => {
  const { rig, components, shown, send } = await start();
  const { heating, away } = components;
  const cool = { wall: { ...AIR, co2: 430, temperature: 17 } };
  // Home Assistant turns a climate off and on by these two modes.
  const [off, heat] = await render(heating.modes.map((value) => [heating.mode_command_template, { value }]));
  expect(heating.modes).toEqual(['off', 'heat']);
  await rig.run(100, cool);
  expect(await shown()).toMatchObject({ 'heating.action': 'heating' });

  const ends = new Date(rig.clock.wallMs() + 14 * 86_400_000).toISOString();
  await send(heating.mode_command_topic, off);
  await rig.run(20, cool);
  const isAway = { 'heating.mode_state': 'off', away: away.state_on };
  expect(await shown()).toMatchObject({ ...isAway, away_until: ends, 'heating.action': 'idle' });
  for (let co2 = 470; co2 < 700; co2 += 8) await rig.run(1, { wall: { ...cool.wall, co2 } });
  expect(await shown()).toMatchObject({ ...isAway, 'heating.action': 'heating' });

  const isBack = { 'heating.mode_state': 'heat', away: away.state_off, away_until: 'None' };
  await send(away.command_topic, away.payload_off);
  expect(await shown()).toMatchObject(isBack);
  await send(away.command_topic, away.payload_on);
  expect(await shown()).toMatchObject(isAway);
  await send(heating.mode_command_topic, heat);
  expect(await shown()).toMatchObject(isBack);
});

test('each option of Presence is taken and shown', async () => {
  const { components, shown, send } = await start();
  const { command_topic, command_template, options } = components.presence;
  expect(options).toEqual(['auto', 'present', 'absent']);
  expect(await shown()).toMatchObject({ presence: 'auto' });
  for (const value of options.toReversed()) {
    await send(command_topic, (await render([[command_template, { value }]]))[0]);
    expect(await shown()).toMatchObject({ presence: value });
  }
});

test('a manual window shows advice, and a fan its speed', async () => {
  const { rig, shown } = await start({
    room: { window: { driver: 'manual' }, fan: { driver: 'simulated', airflowM3PerHour: 50 } },
  });
  expect(await shown()).toMatchObject({ advice: 'shut', fan: '0' });
  await rig.run(10, { wall: { ...AIR, co2: 1800, windowOpen: true } });
  expect(await shown()).toMatchObject({ advice: 'open', fan: '100', contact: 'ON' });
});

test('a room that goes while the broker is down is removed when it is back', async () => {
  const rooms = { hall: { sensors: { desk: { driver: 'mqtt', topic: 'desk' } } } };
  const { mosquitto, rig } = await start({ site: { rooms } });
  await rig.settle();
  await mosquitto.stop();
  await eventually(() => expect(rig.broker.isConnected).toBe(false));
  await rig.reload({});
  await mosquitto.start();
  const assistant = await Assistant.connect(mosquitto.url);
  await assistant.shows('b12', 'hall');
  await eventually(async () => {
    await rig.clock.advance(SECOND_MS);
    expect(rig.broker.isConnected).toBe(true);
  });
  await assistant.shows('b12');
});

test('an access list that forbids discovery is named, and costs neither the link nor a later clean-up', async () => {
  const mosquitto = await Mosquitto.create();
  const list = join(mosquitto.folder, 'access');
  writeFileSync(list, 'topic readwrite casement/#\n');
  await mosquitto.start(['allow_anonymous true', `acl_file ${list}`]);
  const rig = await startDiscovered(mosquitto.url);
  await eventually(() =>
    expect(rig.warnings).toEqual([expect.stringMatching(/refused.*Not authorized.*access list/)]),
  );
  expect(await (await mosquitto.observe()).command({ window: 1 }, 'b12')).toMatchObject({ ok: true });
  expect(announcedTopics(rig.gateway.store)).toEqual([]);
});

test('a shade counts 100 as up, and an air unit shows its speed and takes a boost', async () => {
  const simulated = { driver: 'simulated' };
  const { components, shown, send } = await start({
    room: { shade: simulated },
    site: { airUnits: { east: { ...simulated, rooms: ['b12'], bypass: simulated } } },
  });
  const { shade, boost } = components;
  const atRest = { shade: 'open', 'shade.position': '100', shade_until: 'None', boost: 'OFF', bypass: 'OFF' };
  expect(await shown()).toMatchObject(atRest);
  const [toPosition] = await render([[shade.set_position_template, { position: 30 }]]);
  await send(shade.set_position_topic, toPosition);
  await send(boost.command_topic, boost.payload_on);
  expect(await shown()).toMatchObject({ 'shade.position': '30', boost: 'ON', air_unit: '100' });
  await send(shade.command_topic, shade.payload_close);
  await send(boost.command_topic, boost.payload_off);
  expect(await shown()).toMatchObject({ shade: 'closed', 'shade.position': '0', boost: 'OFF' });
  expect(new Set(Object.values(await renderState(components, { value: '' })))).toEqual(new Set(['None']));
});
