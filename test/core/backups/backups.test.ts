import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scheduleBackups } from '../../../src/backups/schedule.ts';
import { withoutSecrets } from '../../../src/backups/secrets.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { parseSyntax } from '../../../src/config/syntax.ts';
import { unwrapBackup, wrapBackup } from '../../../src/history/backup-file.ts';
import { readDatabase } from '../../../src/rpc/history-client.ts';
import { acceptHistoryRequests } from '../../../src/rpc/queries.ts';
import { Requests } from '../../../src/rpc/requests.ts';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';
import { damagedJson, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { tempFolder } from '../disk.ts';
import { at, startHistory } from '../history/rig.ts';

const SITE_TEXT = `// The old password was SECRET0.
${JSON.stringify({
  gateway: 'east',
  mqtt: { url: 'mqtts://SECRET1:SECRET2@broker.example.org:8883' },
  postgres: {
    url: 'postgres://db.example.org/air?sslmode=verify-full',
    username: 'SECRET3',
    password: 'SECRET4',
  },
  location: { latitude: 50, longitude: 4 },
  forecast: { provider: 'open-meteo', apiKey: 'SECRET5' },
  calendars: { lettings: { url: 'webcal://example.org/SECRET6.ics', means: 'use' } },
  alerts: {
    phone: { driver: 'ntfy', url: 'https://ntfy.example.org/SECRET7', token: 'SECRET8' },
    office: { driver: 'webhook', url: ' HTTPS://example.org/?key=SECRET9', passwordFile: 'office.txt' },
    mail: {
      driver: 'email',
      url: 'smtp://mail.example.org',
      from: 'a@example.org',
      to: ['b@example.org'],
      pageUrl: 'https://air:SECRET13@air.example.org/',
    },
  },
  handlers: { tell: { command: ['python3', 'tell.py', '--key=SECRET10'], env: { TO: 'SECRET11' } } },
  rooms: {
    token: {
      sensors: {
        own: {
          driver: 'module',
          file: './own.js',
          options: { path: '/dev/ttyS0', auth: { options: { id: 'SECRET12' } }, passcode: 864_213 },
        },
      },
      fan: { driver: 'modbus', line: 'tcp://fan.example.org:502', register: 0, airflowM3PerHour: 90 },
    },
  },
})}`;

test('a site file loses every secret, names each, and still passes its checks', () => {
  const { siteText, leftOut } = withoutSecrets(SITE_TEXT);
  expect(siteText).not.toMatch(/SECRET|864213/);
  expect(leftOut).toHaveLength(13);
  expect(leftOut).toContain('alerts.phone.url');
  expect(parseSite(siteText, 'site')).toMatchObject({
    mqtt: { url: 'mqtts://broker.example.org:8883' },
    postgres: { url: 'postgres://db.example.org/air?sslmode=verify-full' },
    alerts: { office: { passwordFile: 'office.txt' } },
    handlers: { tell: { command: ['python3', 'tell.py', 'left-out'] } },
    rooms: {
      token: {
        sensors: { own: { options: { path: '/dev/ttyS0' } } },
        fan: { line: 'tcp://fan.example.org:502' },
      },
    },
  });
});

test('whatever site passes its checks still does without its secrets', () => {
  const sites = damagedJson(parseSyntax(SITE_TEXT).json).map((json) => JSON.stringify(json));
  let validCount = 0;
  const property = fc.asyncProperty(sites, async (text) => {
    if (!(await readOrRefuse(() => parseSite(text, 'site')))) return;
    validCount += 1;
    const { mqtt, postgres, alerts, calendars, forecast } = parseSite(withoutSecrets(text).siteText, 'site');
    const links = [
      mqtt,
      postgres,
      forecast,
      ...Object.values(alerts ?? {}),
      ...Object.values(calendars ?? {}),
    ];
    const secrets = links.map((link) => [
      link?.url,
      link?.username,
      link?.password,
      link?.token,
      link?.apiKey,
    ]);
    expect(String(secrets)).not.toContain('SECRET');
  });
  return fc.assert(property, fuzzing(300)).then(() => expect(validCount).toBeGreaterThan(10));
});

/** Says that the disk has a gigabyte, of which `freeBytes()` are free. */
function fakeDisk(freeBytes) {
  const statfs = vi
    .spyOn(fs, 'statfs')
    .mockImplementation(async () => ({ bsize: 1, blocks: 1e9, bavail: freeBytes() }));
  syncBuiltinESMExports();
  onTestFinished(() => {
    statfs.mockRestore();
    syncBuiltinESMExports();
  });
}

async function smallBackup() {
  const rig = await startHistory();
  await rig.run(1);
  await rig.keeper.close();
  const folder = tempFolder();
  const [copy, file] = [join(folder, 'copy.db'), join(folder, 'east.backup')];
  await readDatabase(dirname(rig.disk.path), async (database) => database.copyTo(copy));
  await wrapBackup(copy, { wallMs: at(1), siteText: SITE_TEXT }, file);
  const restore = (bytes) => {
    writeFileSync(file, bytes);
    return unwrapBackup(file, join(tempFolder(), 'restored.db'), { wallMs: at(2), usedSequence: 0 });
  };
  return { good: readFileSync(file), restore };
}

test('a backup that is cut short or has a wrong byte is refused, or else restored whole', async () => {
  const { good, restore } = await smallBackup();
  const place = fc.noBias(fc.nat(good.length - 1));
  const damaged = fc.oneof(
    place.map((end) => good.subarray(0, end)),
    fc.tuple(fc.oneof(place, fc.nat(200)), fc.nat(255)).map(([index, byte]) => good.with(index, byte)),
  );
  const property = fc.asyncProperty(damaged, async (bytes) => {
    const manifest = await readOrRefuse(() => restore(bytes));
    if (manifest) expect(gunzipSync(bytes).equals(gunzipSync(good))).toBe(true);
  });
  await fc.assert(property, fuzzing(100));
  expect(await restore(good)).toEqual({ wallMs: at(1), siteText: SITE_TEXT });
});

test('another archive, and a backup that the disk has no room for, are refused before they are unpacked', async () => {
  const { good, restore } = await smallBackup();
  for (const other of ['', 'time,co2\n'.repeat(100)])
    await expect(restore(gzipSync(other))).rejects.toThrow('is no Casement backup');
  fakeDisk(() => gunzipSync(good).length - 1);
  await expect(restore(good.subarray(0, -8))).rejects.toThrow('that the disk has free');
});

async function startSchedule(history) {
  const rig = await startHistory();
  await rig.run(3);
  await rig.keeper.close();
  const { clock, upkeep } = rig;
  const dataFolder = dirname(rig.disk.path);
  const siteFile = join(tempFolder(), 'site.json');
  writeFileSync(siteFile, SITE_TEXT);
  const requests = new Requests();
  acceptHistoryRequests(requests, rig.history, upkeep, clock);
  const gateway = { site: { gateway: 'east', history }, building: {} };
  const log = { info() {}, warn: (message) => rig.warnings.push(message) };
  // The schedule's one timer is run by hand, since each look waits for a real thread.
  let look: (() => void) | undefined;
  const after = (_, action) => {
    look = action;
    return { cancel() {} };
  };
  const parts = { gateway, siteFile, dataFolder, requests, log, clock: { wallMs: () => wallMs, after } };
  let wallMs = at(3);
  onTestFinished(scheduleBackups(parts));
  const folder = join(history.archiveFolder ?? dataFolder, 'backups/east');
  return {
    ...rig,
    folder,
    building: gateway.building,
    /** Resolves to the folder's files after a look that much later. */
    async lookAfter(ms) {
      wallMs += ms;
      const run = look;
      look = undefined;
      run();
      await vi.waitUntil(() => look, { timeout: 30_000 });
      return readdirSync(folder);
    },
  };
}

test('backups are made when due, hold no secret, and only the newest are kept, whatever the date does', async () => {
  fakeDisk(() => 9e8);
  const { lookAfter, store, folder, warnings } = await startSchedule({
    archiveFolder: tempFolder(),
    backups: { everyDays: 7, keep: 2 },
  });
  for (let index = 0; index < 200; index += 1) {
    store.cell(`web/changes/${index}`).set('SECRET'.repeat(1 + 3 * index));
    store.cell(`window-of-${index}`).set(`kept ${index}`);
  }
  await store.commit();
  expect(await lookAfter(0)).toEqual(['000001-2027-01-11.backup']);
  expect(await lookAfter(6 * DAY_MS)).toHaveLength(1);
  expect(await lookAfter(DAY_MS)).toHaveLength(2);
  expect(await lookAfter(-400 * DAY_MS)).toEqual(['000002-2027-01-18.backup', '000003-2025-12-14.backup']);
  expect(warnings).toEqual([]);

  const file = join(folder, '000003-2025-12-14.backup');
  const bytes = gunzipSync(readFileSync(file)).toString('latin1');
  expect([bytes.includes('SECRET'), bytes.includes('kept 199')]).toEqual([false, true]);
  const { leftOut } = await unwrapBackup(file, join(tempFolder(), 'restored.db'), {
    wallMs: at(4),
    usedSequence: 0,
  });
  expect(leftOut).toContain('mqtt.url');
});

test('on a disk that is short of room, old backups give way, none is added, and the rooms are told', async () => {
  let freeBytes = 1.5e8;
  fakeDisk(() => freeBytes);
  const { lookAfter, folder, building } = await startSchedule({ backups: { everyDays: 1, keep: 4 } });
  mkdirSync(folder, { recursive: true });
  for (const name of ['000001-2027-01-01.backup', '000002-2027-01-02.backup', 'notes.txt'])
    writeFileSync(join(folder, name), '');
  expect(await lookAfter(0)).toEqual(['000002-2027-01-02.backup', 'notes.txt']);
  expect(building.backupWarning).toEqual({ code: 'history-at-risk', values: ['backup-no-room'] });
  freeBytes = 9e8;
  expect(await lookAfter(HOUR_MS)).toEqual([
    '000002-2027-01-02.backup',
    '000003-2027-01-11.backup',
    'notes.txt',
  ]);
  expect(building.backupWarning).toBeUndefined();
});
