import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCycleTables } from '../../../src/history/read-history.ts';
import { pack } from '../../../src/store/segments/pack.ts';
import { collect } from './rig.ts';

const NAMES = ['b12', 'b13', 'hall'];
const state = fc.record({
  co2: fc.option(fc.integer({ min: 400, max: 403 })),
  reason: fc.constantFrom('Shut.', 'CO2 is 1200 ppm.', 'CO2 is 80.5 ppm.'),
});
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
    const history = { readRange: async () => ({ packs: [Buffer.from(pack(records)).toString('base64')] }) };
    const options = { room, onDamage: expect.unreachable };
    const tables = await collect(readCycleTables(history, { fromWallMs, toWallMs: 8 }, options));

    const found = tables.flatMap(({ timesMs, roomColumns }) =>
      timesMs.flatMap((wallMs, at) =>
        roomColumns
          .filter(({ rooms }) => rooms[at])
          .map(({ rooms, state, wordings, changes }) => [
            wallMs,
            rooms[at],
            state('co2')[at],
            state('reason')[at],
            wordings()[at],
            changes()[at],
          ]),
      ),
    );
    const expected = records
      .slice(fromWallMs, 8)
      .flatMap(({ wallMs, body }) =>
        body.rooms
          .filter((cycle) => room === undefined || cycle.room === room)
          .map(({ room, state: { co2, reason }, changes }) => [
            wallMs,
            room,
            co2,
            reason,
            reason.replace(/\d+(\.\d)?/g, ''),
            changes,
          ]),
      );
    expect(found).toEqual(expected);
  });
  return fc.assert(property, { seed: 1, numRuns: 300 });
});
