import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCycleTables } from '../../../src/history/read-history.ts';
import { pick } from '../../../src/store/segments/field.ts';
import { pack } from '../../../src/store/segments/pack.ts';
import { collect } from './rig.ts';

const NAMES = ['b12', 'b13', 'hall'];
const CODES_BY_REASON = new Map<unknown, object>([
  ['Shut.', {}],
  ['CO2 is 80.5 ppm.', {}],
  ['The outdoor air is bad, and CO2 is 1200 ppm.', { cause: 'outdoor-air' }],
  ['The heating waits its turn under the heat budget.', { heating: 'budget-wait' }],
  [
    'The intruder alarm is set; the heating waits its turn under the heat budget, which keeps to the frost reserve for its first 8 minutes.',
    { cause: 'security', heating: 'budget-start' },
  ],
  [{ cause: ['air', 1200, 1000], window: ['open', 30] }, { cause: 'air' }],
  [
    { cause: ['wind'], heating: ['off', 20.5] },
    { cause: 'wind', heating: 'off' },
  ],
]);
const asRead = (reason) => (typeof reason === 'string' ? { text: reason } : reason);
const state = fc.record(
  {
    co2: fc.option(fc.integer({ min: 400, max: 403 })),
    reason: fc.constantFrom(...CODES_BY_REASON.keys()),
    // Only some rooms have these, and no record of an earlier release has.
    shade: fc.constantFrom(0, 0.4),
    bypass: fc.boolean(),
  },
  { requiredKeys: ['co2', 'reason'] },
);
const cycle = fc.record({
  room: fc.constantFrom(...NAMES),
  state,
  changes: fc.array(state, { maxLength: 1 }),
});
const rooms = fc.uniqueArray(cycle, { selector: ({ room }) => room });

test('tables hold what the records do, however rooms come, go and change places', () => {
  const wanted = fc.constantFrom(undefined, ...NAMES);
  const property = fc.asyncProperty(fc.array(rooms), wanted, fc.nat(3), async (lists, room, fromWallMs) => {
    const records = lists.map((rooms, at) => ({ sequence: at + 1, wallMs: at, body: { rooms } }));
    const history = {
      readState: async () => null,
      readRange: async () => ({ parts: [{ pack: Buffer.from(pack(records)).toString('base64') }] }),
    };
    const options = { room, onDamage: expect.unreachable };
    const tables = await collect(readCycleTables(history, { fromWallMs, toWallMs: 8 }, options));

    const found = tables.flatMap(({ timesMs, roomColumns }) =>
      timesMs.flatMap((wallMs, at) =>
        roomColumns
          .filter(({ rooms }) => pick(rooms, at))
          .map(({ rooms, state, reasons, reasonCodes, changes }) => [
            wallMs,
            pick(rooms, at),
            pick(state('co2'), at),
            pick(state('shade'), at),
            pick(state('bypass'), at),
            pick(reasons(), at),
            pick(reasonCodes(), at),
            pick(changes(), at),
          ]),
      ),
    );
    const expected = records
      .slice(fromWallMs, 8)
      .flatMap(({ wallMs, body }) =>
        body.rooms
          .filter((cycle) => room === undefined || cycle.room === room)
          .map(({ room, state: { co2, shade, bypass, reason }, changes }) => [
            wallMs,
            room,
            co2,
            shade,
            bypass,
            reason,
            CODES_BY_REASON.get(reason),
            changes.map((change) => ({ ...change, reason: asRead(change.reason) })),
          ]),
      );
    expect(found).toEqual(expected);
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});
