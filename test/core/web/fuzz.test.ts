import fc from 'fast-check';
import { expect, test } from 'vitest';
import { awkwardJson, damagedJson, damagedText, fuzzing } from '../../faults/damage.ts';
import { FRESH } from '../room/rig.ts';
import { PASSWORDS, startWeb } from './rig.ts';

const BODIES = {
  'api/acknowledge': { id: 'b12/frost', ids: ['b12/frost'], by: 'Sam' },
  'api/group-command': { id: 'a1', window: 0.5, heatToC: 21, minutes: 20 },
  'api/downloads': { kind: 'summary', from: '2027-01-10', to: '2027-01-11', room: 'b12', standard: 'bb101' },
};

const QUERIES = {
  'api/ranking': 'from=2027-01-10&to=2027-01-11',
  'api/chart': 'room=b12&span=week&at=2027-01-11T12:00:00Z',
  'api/why': 'room=b12&at=2027-01-11T12:02:00Z',
  'api/download': 'id=abc',
};

/** A fault of the gateway's own would be a 503, as is only a second download while one is prepared. */
function expectAnswerOrRefusal({ status, body }) {
  if (status >= 500) expect(body.error).toMatch(/^Another download/);
  if (status >= 400) expect(body.error).not.toMatch(/\[object |Cannot read prop|is not a function/);
}

test('a damaged body or query is answered, or refused for its cause', async () => {
  const web = await startWeb();
  await web.run(3, { wall: { ...FRESH, temperature: 4 } });
  const words = ['&', '=', '%', '%00', '9999', '-', '99', 'T', '+25:00', '__proto__'];
  const posts = Object.entries(BODIES).map(([path, good]) =>
    fc.oneof(damagedJson(good), awkwardJson).map((body) => ({ path, body: JSON.stringify(body) })),
  );
  const gets = Object.entries(QUERIES).map(([path, good]) =>
    damagedText(good, words).map((query) => ({ path: `${path}?${query}` })),
  );
  const statuses = new Set();
  const property = fc.asyncProperty(fc.oneof(...posts, ...gets), async ({ path, body }) => {
    const answer = await (body === undefined ? web.get(path) : web.post(path, body));
    statuses.add(answer.status);
    expectAnswerOrRefusal(answer);
  });
  await fc.assert(property, fuzzing(300));
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400]));
});

test('a token with any damage is no token', async () => {
  const web = await startWeb({ settings: { passwords: PASSWORDS } });
  const { token } = (await web.post('api/session', { password: PASSWORDS[1][1] })).body;
  const statusWith = async (bearer) =>
    (await web.get('api/rooms', { authorization: `Bearer ${bearer}` })).status;
  const damaged = damagedText(token, ['.', '..', '=', 'A'])
    .map((text) => text.replace(/[^!-~]/g, '?'))
    .filter((text) => text !== token);
  await fc.assert(
    fc.asyncProperty(damaged, async (text) => [401, 429].includes(await statusWith(text))),
    fuzzing(100),
  );
  expect(await statusWith(token)).toBe(200);
});
