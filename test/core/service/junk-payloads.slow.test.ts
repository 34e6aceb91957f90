import { expect, test } from 'vitest';
import { Installation } from '../../support/installation.ts';
import { ROOT, withAlarm } from '../../support/observer.ts';

const PADDING = 'x'.repeat(100_000);

test('junk never becomes a reading', async () => {
  const { observer } = await new Installation().startObserved();
  const junk = [
    ...['', 'nan', 'None', 'null', '1800', '[1800]', '{"co2":', '{"co2":NaN}', '{"co2":1e999}'],
    ...[null, 0, -5, '', 'high', true, [900], { value: 900 }].map((co2) => ({ co2 })),
    { co2: 0, temperature: 0 },
    { co2: 1800, padding: PADDING },
    Buffer.from([0xff, 0xfe, 0x00]),
  ];
  for (const payload of junk) await observer.publish('sensors/lab', payload);
  await observer.stateBecomes(withAlarm('sensor-silent', /lab\/desk/));

  await observer.publish('sensors/lab', { co2: 640 });
  await observer.stateBecomes({ co2: 640, alarms: [] });
  expect(new Set(observer.states().map(({ co2 }) => co2))).toEqual(new Set([null, 640]));
  expect(new Set(observer.states().map(({ temperature }) => temperature))).toEqual(new Set([null]));
});

test('a wrong command is told why, and changes nothing', async () => {
  const { observer } = await new Installation().startObserved();
  const refusals: [payload: object | string, id: string | null, error: RegExp][] = [
    ['OPEN', null, /not valid JSON/],
    ['null', null, /JSON object/],
    ['[]', null, /"window"|JSON object/],
    [{ id: 'b1' }, 'b1', /either "window"/],
    [{ id: 'b2', window: 50 }, 'b2', /"window" must/],
    [{ id: 'b3', window: '1' }, 'b3', /"window" must/],
    [{ id: 'b4', window: 1, minutes: -1 }, 'b4', /"minutes" must/],
    [{ id: 'b5', windw: 1 }, 'b5', /"windw".*"window"/],
    [{ id: 'b6', window: 1, mode: 'auto' }, 'b6', /either "window"/],
    [{ id: {}, window: 1 }, null, /"id" must/],
  ];
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: PADDING, window: 1 });
  for (const [payload, id, error] of refusals) {
    expect(await observer.command(payload)).toEqual({ id, ok: false, error: expect.stringMatching(error) });
  }
  await observer.nextState();
  expect(observer.states().filter(({ mode, window }) => mode === 'override' || window !== 0)).toEqual([]);
});

test('a safety input that is not understood is logged and limits the opening, and a rate in quotes is rain', async () => {
  const { service, observer } = await new Installation().startObserved();
  await observer.publish('sensors/lab', { co2: 1800, rain: 'nass' });
  await service.logged(/lab\/desk: its rain field "rain" is "nass", which is not understood/);
  await observer.stateBecomes({ window: 0.2, mode: 'safety' });

  await observer.publish('sensors/lab', { rain: '0.4' });
  await observer.stateBecomes({ reason: expect.stringMatching(/rain/i) });
});
