import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { Installation } from '../../support/installation.ts';
import { ROOT } from '../../support/observer.ts';
import { eventually, LOOPBACK } from '../../support/processes.ts';

test('stale air opens the window, and history shows the path that did it', async () => {
  const { observer } = await new Installation().startObserved();
  await observer.stateBecomes({ co2: null, temperature: null, window: 0, heating: null, mode: 'fallback' });

  await observer.publish('sensors/lab', { co2: 1800, temperature: 21 });
  const state = await observer.stateBecomes({
    co2: 1800,
    temperature: 21,
    window: 1,
    mode: 'auto',
    alarms: [],
  });
  expect(state.reason).toContain('1800 ppm');
  expect(new Date(state.time).toISOString()).toBe(state.time);

  const record = await observer.nextRecord();
  expect(record).toMatchObject({ co2: 1800, window: 1 });
  expect(record.path.join(' ')).toBe('location curation filter compress compute window_open heat_hold store');
  const changes = observer.history().flatMap((each) => each.changes);
  expect(changes).toMatchObject([{ window: 1, path: expect.arrayContaining(['window_open']) }]);
});

test('an override is answered, holds against the air, and is released or expires', async () => {
  const { observer } = await new Installation().startObserved();
  await observer.publish('sensors/lab', { co2: 1800 });
  expect(await observer.command({ id: 'a1', window: 0.5, minutes: 20 })).toEqual({ id: 'a1', ok: true });
  await observer.stateBecomes({ co2: 1800, mode: 'override', window: 0.5 });

  expect(await observer.command({ id: 'a2', mode: 'auto' })).toEqual({ id: 'a2', ok: true });
  await observer.stateBecomes({ mode: 'auto', window: 1, overrideUntil: null });

  await observer.command({ id: 'a3', window: 0.2, minutes: 0.03 });
  await eventually(() => expect(observer.states().map(({ window }) => window)).toContain(0.2));
  await observer.stateBecomes({ mode: 'auto', window: 1 });
});

test('a port that is taken is refused with advice', async () => {
  const server = createServer();
  onTestFinished(() => void server.close());
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  const service = new Installation({ mqtt: { embeddedPort: port } }).start();
  expect(await service.exited).toBe(2);
  expect(service.stderr).toContain(`cannot listen on port ${port}`);
});

test('nothing is queued for a client that asked for a lasting session and left', async () => {
  const { observer } = await new Installation().startObserved();
  const options = { ...observer.client.options, clientId: 'logger', clean: false };
  const before = await connectAsync(options);
  await before.subscribeAsync(`${ROOT}/#`, { qos: 1 });
  await before.endAsync();

  const after = await connectAsync(options);
  onTestFinished(() => void after.end(true));
  expect(after.connackPacket?.sessionPresent).toBe(false);
});

test('a client that stops reading holds up readings only briefly', { timeout: 20_000 }, async () => {
  const { observer } = await new Installation().startObserved();
  const frozen = await connectAsync({ ...observer.client.options, clientId: 'frozen', reconnectPeriod: 0 });
  onTestFinished(() => void frozen.stream.destroy());
  await frozen.subscribeAsync('#');
  frozen.stream.unpipe();
  // Enough to fill the kernel's buffers.
  for (let count = 0; count < 300; count += 1) await observer.publish('camera', 'x'.repeat(60_000));

  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ co2: 1800 });
});
