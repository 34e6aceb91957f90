import { expect, test } from 'vitest';
import { FRESH } from '../room/rig.ts';
import { PASSWORDS, startWeb } from './rig.ts';

test('looking at alarms needs a password, acting on them the control one, and no secret is shown', async () => {
  const alerts = { office: { driver: 'webhook', url: 'http://127.0.0.1/hush', token: 'hush' } };
  const web = await startWeb({
    settings: { passwords: PASSWORDS },
    room: { label: 'Owls' },
    site: { gateway: 'east', alerts },
  });
  await web.run(3, { wall: { ...FRESH, temperature: 4 } });
  const signIn = async ([, password]) => ({
    authorization: `Bearer ${(await web.post('api/session', { password })).body.token}`,
  });
  const [view, control] = [await signIn(PASSWORDS[0]), await signIn(PASSWORDS[1])];
  const id = 'east/b12/frost';

  expect((await web.get('api/alarms')).status).toBe(401);
  for (const path of ['api/acknowledge', 'api/test-alerts'])
    expect((await web.post(path, { id }, view)).status).toBe(403);
  for (const body of [
    null,
    { id: 'east/b12/fire' },
    { id, by: 7 },
    { ids: [7] },
    { ids: Array(201).fill(id) },
  ])
    expect((await web.post('api/acknowledge', body, control)).status).toBe(400);
  const several = await web.post('api/acknowledge', { ids: [...Array(12).fill('b12/fire'), id] }, control);
  expect(several.body.alarms).toMatchObject([{ id }]);
  expect((await web.post('api/acknowledge', { id, by: 'Too late' }, control)).status).toBe(200);

  const { body } = await web.get('api/alarms', view);
  expect(body).toMatchObject({
    current: [{ id, acknowledgedBy: 'the web page' }],
    labels: { b12: 'Owls' },
    channels: ['office'],
  });
  expect(JSON.stringify(body)).not.toContain('hush');
});

test('a fire in more rooms than a list holds says how many are left out, and two presses acknowledge all', async () => {
  const room = { sensors: { wall: { driver: 'simulated' } } };
  // With the rig's own, there are 210.
  const rooms = Object.fromEntries(Array.from({ length: 209 }, (_, index) => [`r${index}`, room]));
  const outdoor = { sensors: { panel: { driver: 'mqtt', topic: 'panel', fields: { fire: 'fire' } } } };
  const web = await startWeb({ site: { outdoor, rooms } });
  await web.run(1, { panel: { fire: true } });
  const counts = [];
  for (let press = 0; press < 2; press += 1) {
    const { current, leftOut } = (await web.get('api/alarms')).body;
    expect(leftOut).toEqual({ current: 10, history: 0 });
    const ids = current.filter(({ acknowledged }) => !acknowledged).map(({ id }) => id);
    counts.push((await web.post('api/acknowledge', { ids })).body.alarms.length);
  }
  expect(counts).toEqual([200, 10]);
});
