import { expect, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { Assistant } from '../../support/assistant.ts';
import { CASEMENT, Installation, mqttRoom } from '../../support/installation.ts';
import { eventually, Program } from '../../support/processes.ts';

test('the service shows its rooms, obeys their entities, and takes them back when told to', async () => {
  const mqtt = { url: await startAedes() };
  const assistant = await Assistant.connect(mqtt.url);
  const rooms = { lab: mqttRoom('lab'), hall: mqttRoom('hall') };
  const installation = new Installation({ mqtt, rooms, homeAssistant: true });
  const first = installation.start();
  await assistant.shows('hall', 'lab');
  await assistant.observer.publish('sensors/lab', { co2: 600 });
  await eventually(() => expect(assistant.componentsOf('lab')).toHaveProperty('co2'));
  const { window } = assistant.componentsOf('lab');
  await assistant.observer.publish(window.command_topic, window.payload_open);
  await assistant.observer.stateBecomes({ window: 1, mode: 'override', overrideUntil: expect.any(String) });
  await first.end('SIGKILL');

  installation.configure({ mqtt });
  const service = installation.start();
  await assistant.shows();

  installation.configure({ mqtt, homeAssistant: { minutes: 5 } });
  service.child.kill('SIGHUP');
  await assistant.shows('lab');
  installation.configure({ mqtt, homeAssistant: false });
  service.child.kill('SIGHUP');
  await assistant.shows();
});

test.each([
  [{ prefix: 'ha/#' }, 'homeAssistant.prefix must be one exact topic'],
  [{ minutes: 0 }, 'homeAssistant.minutes must be a number from 1 to 1440'],
  [{ prefx: 'ha' }, 'an object with "prefix"'],
])('check refuses %j', async (homeAssistant, message) => {
  const check = new Program([...CASEMENT, 'check', new Installation({ homeAssistant }).config]);
  expect(await check.exited).toBe(2);
  expect(check.stderr).toContain(message);
});
