import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { ROOT } from '../support/observer.ts';
import { eventually } from '../support/processes.ts';

const RAISED = /Alarm in lab: Another gateway on the broker is also named test/;

test('two gateways with one name both raise an alarm, which clears when one goes', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const [first, second] = [0, 1].map(() => new Installation({ mqtt: { url: broker.url } }).start());
  await Promise.all([first.logged(RAISED), second.logged(RAISED)]);
  await eventually(() =>
    expect(observer.states().flatMap(({ alarms }) => alarms.map(({ code }) => code))).toContain(
      'duplicate-gateway',
    ),
  );

  await second.end('SIGTERM');
  await first.logged(/Cleared in lab: Another gateway/);
  await observer.statusBecomes('online');
  await first.end('SIGTERM');
  await observer.statusBecomes('offline');
});

test('restarts of the gateway and the broker raise none, and a late last will is put right', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const installation = new Installation({ mqtt: { url: broker.url } });
  const nextMark = async () => {
    const count = observer.at('connection').length;
    await eventually(() => expect(observer.at('connection').length).toBeGreaterThan(count));
  };
  const crashed = installation.start();
  await nextMark();
  await crashed.end('SIGKILL');
  const [oldMark] = observer.at('connection');
  const service = installation.start();
  await nextMark();
  for (let restart = 0; restart < 3; restart += 1) {
    // This is what a broker holds that comes back from an old copy of its retained messages.
    await observer.publish(`${ROOT}/connection`, oldMark, true);
    await broker.stop();
    await broker.start();
    await eventually(() => expect(observer.at('connection').at(-1).connection).toBe(restart + 2));
  }

  await observer.publish(`${ROOT}/status`, 'offline', true);
  await observer.nextState();
  await observer.statusBecomes('online');
  expect(service.stderr).not.toMatch(RAISED);
});
