import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextLoop } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../../src/service/extensions/web.ts';
import { mapPaced } from '../../../src/web/pace.ts';
import { Installation } from '../../support/installation.ts';
import { eventually, freePort, LOOPBACK } from '../../support/processes.ts';
import { STUFFY, startGateway } from '../room/rig.ts';
import { ask, partsOf, startWeb } from './rig.ts';

const settingsFor = (port) => ({ host: LOOPBACK, port, passwords: [] });

test('a busy port is said once and tried again, while control goes on', async () => {
  const port = await freePort();
  const other = createServer().listen(port, LOOPBACK);
  await once(other, 'listening');
  const rig = await startGateway();
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  onTestFinished(serve(settingsFor(port), { ...partsOf(rig), log }));

  expect((await rig.run(5, { wall: STUFFY })).window).toBeGreaterThan(0);
  expect(lines).toEqual([expect.stringContaining(`cannot use port ${port}: another program has it`)]);
  await once(other.close(), 'close');
  await rig.run(1);
  await eventually(() => expect(lines[1]).toBe(`The web page is at http://127.0.0.1:${port}/`));
  expect((await ask(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
});

test('closing before the port is held leaves it free', async () => {
  const port = await freePort();
  await serve(settingsFor(port), partsOf(await startGateway()))();
  await nextLoop();
  await expect(ask(`http://127.0.0.1:${port}/`)).rejects.toThrow('ECONNREFUSED');
});

test('connections past the limit are dropped, and the page serves again once they go', async () => {
  const web = await startWeb();
  const idle = Array.from({ length: 200 }, () => connect(new URL(web.url).port, LOOPBACK));
  await Promise.all(idle.map((socket) => once(socket, 'connect')));
  await expect(web.get('healthz')).rejects.toThrow();
  for (const socket of idle) socket.destroy();
  await eventually(async () => expect((await web.get('healthz')).status).toBe(200));
});

test('however many list a large site at once, a round of the event loop does fifty rooms', async () => {
  const rooms = Array.from({ length: 500 }, String);
  let [done, most] = [0, 0];
  const all = Promise.all([1, 2, 3].map(() => mapPaced(rooms, () => ++done)));
  for (let before = 0; done < 1500; before = done) {
    await nextLoop();
    most = Math.max(most, done - before);
  }
  expect([most, (await all).flat().length]).toEqual([50, 1500]);
});

test('the service serves the page, takes a new password on reload, and lets go of the port', async () => {
  const web = { port: await freePort(), viewPasswordFile: 'password' };
  const site = new Installation({ web });
  const setPassword = (password) => writeFileSync(join(site.folder, 'password'), password);
  const statusFor = async (password) =>
    (await ask(`http://127.0.0.1:${web.port}/metrics`, { headers: { authorization: `Bearer ${password}` } }))
      .status;
  setPassword('the first one');
  const service = site.start();
  await service.logged(/The web page is at/);
  expect(await statusFor('the first one')).toBe(200);

  setPassword('the second one');
  service.child.kill('SIGHUP');
  await service.logged(/is at.*is at/s);
  expect([await statusFor('the first one'), await statusFor('the second one')]).toEqual([401, 200]);

  site.configure({ web: false });
  service.child.kill('SIGHUP');
  await eventually(() => expect(statusFor('the second one')).rejects.toThrow('ECONNREFUSED'));
  expect(service.stderr).not.toMatch(/first one|second one/);
});

test("the service loads none of the server's code until the first request", async () => {
  const site = new Installation({ web: { port: 0 } });
  site.env.NODE_DEBUG = 'esm';
  const service = site.start();
  const [, url] = await service.logged(/The web page is at (\S+)\n/);
  const server = /dist\/app-\w+\.js|node:http\b/;
  expect(server.test(service.stderr)).toBe(false);
  await ask(url);
  await service.logged(server);
});
