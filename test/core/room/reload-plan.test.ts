import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { planReload } from '../../../src/gateway/reload-plan.ts';

const roomOn = (topic, options = {}) => ({ sensors: { wall: { driver: 'mqtt', topic } }, ...options });
const deploy = (rooms, site = {}, chains = new Map()) => ({
  site: parseSite(JSON.stringify({ rooms, ...site }), 'site'),
  chains,
  plantModules: {},
});
const ROOMS = { b12: roomOn('b12'), lab: roomOn('lab') };
const SCHEDULE = [{ days: ['mon'], from: '08:30', to: '16:30' }];

test.each([
  ['nothing', deploy(ROOMS), [false, false, false]],
  ['comfort', deploy({ ...ROOMS, b12: roomOn('b12', { comfort: { heatToC: 21 } }) }), [false, false, false]],
  ['a sensor', deploy({ ...ROOMS, b12: roomOn('other') }), [true, false, false]],
  [
    'having a schedule',
    deploy({ ...ROOMS, b12: roomOn('b12', { schedule: SCHEDULE }) }),
    [true, false, false],
  ],
  ['a chain', deploy(ROOMS, {}, new Map([['lab', { version: '1' }]])), [false, true, false]],
  ['the weather sensors', deploy(ROOMS, { outdoor: roomOn('roof') }), [false, false, true]],
  ['safety', deploy(ROOMS, { safety: { windMetresPerSecond: 8 } }), [true, true, true]],
])('a change of %s rebuilds only the sensors that depend on it', (_, next, rebuilt) => {
  const { rooms, rebuildsOutdoor } = planReload(deploy(ROOMS), next);
  expect([rooms.get('b12').rebuildsSensors, rooms.get('lab').rebuildsSensors, rebuildsOutdoor]).toEqual(
    rebuilt,
  );
});

test('a removed room counts as renamed only if a new room has its very sensors', () => {
  const next = deploy({ owls: roomOn('b12'), hall: roomOn('hall') });
  const { rooms, renames } = planReload(deploy(ROOMS), next);
  expect(Object.fromEntries(rooms)).toEqual({ b12: 'removed', lab: 'removed' });
  expect(renames).toEqual([{ from: ['b12'], to: [['owls', next.site.rooms.owls]] }]);
});
