import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap, ROOT } from '../support/observer.ts';
import { recordsAreAdded } from '../support/sqlite3.ts';

const login = { username: 'gateway', password: 'right' };

test('a refused login is tried until it works, and loses nothing through a kill', async () => {
  const broker = await Mosquitto.create();
  await broker.start(await broker.loginFor(login.username, login.password));
  const observer = await broker.observe(login);
  const installation = new Installation({ mqtt: { url: broker.url, ...login } });
  const first = installation.start();
  await observer.statusBecomes('online');
  await observer.command({ id: 'a1', window: 0.6 });

  await broker.stop();
  await broker.start(await broker.loginFor(login.username, 'changed'));
  await first.logged(/No link to the broker.*Not authorized/);
  await first.end('SIGKILL');
  await installation.start().logged(/Not authorized/);
  await recordsAreAdded(installation, 1);

  await broker.stop();
  await broker.start(await broker.loginFor(login.username, login.password));
  expect(await observer.nextRecord()).toMatchObject({ mode: 'override', window: 0.6 });
  expectNoGap(observer.history());
});

test('history that the access list refuses is kept until it is allowed', async () => {
  const broker = await Mosquitto.create();
  const accessList = join(broker.folder, 'access');
  writeFileSync(accessList, `topic read #\ntopic write ${ROOT}/status\n`);
  await broker.start(['allow_anonymous true', `acl_file ${accessList}`]);
  const observer = await broker.observe();
  const service = new Installation({ mqtt: { url: broker.url } }).start();
  await service.logged(/History could not be published.*Not authorized/);

  await broker.stop();
  await broker.start();
  await observer.nextRecord();
  expectNoGap(observer.history());
});
