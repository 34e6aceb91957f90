import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { makeCertificate } from '../support/certificates.ts';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { LOOPBACK, type Program } from '../support/processes.ts';

const username = 'gateway';
/** The first word survives every encoding that a URL or a log might apply. */
const password = 'marzipan p@ss:/#é';
const TELLTALES = /marzipan|6d ?61 ?72 ?7a ?69|109,\s*97,\s*114,\s*122/;

async function secureSite({
  settings = [] as string[],
  certifiedAddress = LOOPBACK,
} = {}): Promise<{ installation: Installation; url: string }> {
  const installation = new Installation();
  installation.env.DEBUG = '*';
  const { folder } = installation;
  await makeCertificate(folder, 'ca');
  await makeCertificate(folder, 'broker', 'ca', certifiedAddress);
  const broker = await Mosquitto.create();
  await broker.start([
    `cafile ${folder}/ca.crt`,
    `certfile ${folder}/broker.crt`,
    `keyfile ${folder}/broker.key`,
    ...(await broker.loginFor(username, password)),
    ...settings,
  ]);
  return { installation, url: `mqtts://${LOOPBACK}:${broker.port}` };
}

async function expectPasswordKeptSecret(service: Program, { config, data }: Installation): Promise<void> {
  await service.end('SIGTERM');
  // The copy of the site file holds only what that does, and is closed to other users.
  const copy = join(data, 'last-good-site.json');
  if (existsSync(copy)) {
    expect(JSON.parse(readFileSync(copy, 'utf8'))).toEqual({
      siteFile: config,
      text: readFileSync(config, 'utf8'),
    });
    expect(statSync(copy).mode & 0o777).toBe(0o600);
  }
  const stored = readdirSync(data)
    .filter((name) => name !== basename(copy))
    .map((name) => readFileSync(join(data, name), 'latin1'));
  expect(
    [service.stdout, service.stderr, ...stored]
      .join('\n')
      .split('\n')
      .filter((line) => TELLTALES.test(line)),
  ).toEqual([]);
}

const SOURCES: Record<string, (installation: Installation, url: string) => object> = {
  'a file': ({ folder }) => {
    writeFileSync(join(folder, 'password'), `${password}\r\n`);
    return { username, passwordFile: 'password' };
  },
  'the environment, over the site file': ({ env }) => {
    Object.assign(env, { CASEMENT_MQTT_USERNAME: username, CASEMENT_MQTT_PASSWORD: password });
    return { username: 'other', password: 'other' };
  },
  'the site file': () => ({ username, password }),
  'the URL': (_, url) => ({ url: url.replace('//', `//${username}:${encodeURIComponent(password)}@`) }),
};

test.each(Object.entries(SOURCES))(
  'logs in over TLS with a password from %s, and never shows it',
  async (_, source) => {
    const { installation, url } = await secureSite();
    installation.configure({ mqtt: { url, caFile: 'ca.crt', ...source(installation, url) } });
    const service = installation.start();
    await service.logged(/Connected to the broker at mqtts:/);
    await expectPasswordKeptSecret(service, installation);
  },
);

test('a refused password in the URL is not shown either', async () => {
  const { installation, url } = await secureSite();
  installation.configure({ mqtt: { url: url.replace('//', `//${username}:marzipan@`), caFile: 'ca.crt' } });
  const service = installation.start();
  await service.logged(/No link to the broker.*Not authorized/);
  await expectPasswordKeptSecret(service, installation);
});

test('presents a client certificate', async () => {
  const { installation, url } = await secureSite({ settings: ['require_certificate true'] });
  await makeCertificate(installation.folder, 'client', 'ca');
  const files = { caFile: 'ca.crt', certFile: 'client.crt', keyFile: 'client.key' };
  installation.configure({ mqtt: { url, username, password, ...files } });
  await installation.start().logged(/Connected to the broker/);
});

test('does not trust a broker that another authority signed', async () => {
  const { installation, url } = await secureSite();
  await makeCertificate(installation.folder, 'stranger');
  installation.configure({ mqtt: { url, username, password, caFile: 'stranger.crt' } });
  await installation.start().logged(/No link to the broker.*certificate/);
});

test('does not trust a certificate for another address', async () => {
  const { installation, url } = await secureSite({ certifiedAddress: '127.0.0.2' });
  installation.configure({ mqtt: { url, username, password, caFile: 'ca.crt' } });
  await installation.start().logged(/No link to the broker.*does not match/);
});

test.each([
  ['a CA file that holds no certificate', 'mqtts', /PEM/],
  ['a CA file with a URL that would send the password in the clear', 'mqtt', /mqtts:\/\//],
])('refuses %s', async (_, scheme, advice) => {
  const mqtt = { url: `${scheme}://${LOOPBACK}:1`, username, password, caFile: 'site.json' };
  const service = new Installation({ mqtt }).start();
  await service.logged(advice);
  expect(await service.exited).toBe(2);
  expect(service.stderr).not.toMatch(TELLTALES);
});
