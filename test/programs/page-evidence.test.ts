import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { keepUpload } from '../../src/config/editor/uploads.ts';
import { hashPassword, passwordFileIn } from '../../src/web/editing/password.ts';
import { ics } from '../core/calendars/support.ts';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { startDemo } from '../support/demo.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { eventually, freePort } from '../support/processes.ts';
import { startTlsProxy } from '../support/tls-proxy.ts';

const open = useBrowser();
const ABROAD = { viewport: { width: 390, height: 844 }, timezoneId: 'America/Chicago' };

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return { name: file.suggestedFilename(), path: await file.path() };
}

test('a caretaker ranks the rooms of any period, takes its files, and goes on to the worst room', async () => {
  const page = await open(await startDemo(), ABROAD);
  await page.getByRole('link', { name: 'Evidence' }).click();
  await page.getByRole('heading', { name: /^22\s?–\s?28 March 2027/ }).waitFor();
  await page.getByLabel('To', { exact: true }).fill('2027-03-24');
  await page.waitForURL(/#evidence\?from=2027-03-22&to=2027-03-24$/);
  await page.reload();
  const rows = page.locator('.ranking[aria-busy="false"] li');
  await rows.first().waitFor();
  const hours = (await rows.locator('strong').allTextContents()).map(Number.parseFloat);
  expect(hours).toEqual(hours.toSorted((a, b) => b - a));
  expect(hours[0]).toBeGreaterThan(hours[3]);
  expect(await accessibilityFaults(page)).toEqual([]);

  const report = await download(page, 'Report to print');
  expect(report.name).toBe('demo-report-2027-03-22-2027-03-24.html');
  expect(readFileSync(report.path, 'utf8')).toMatch(/2027-03-22 00:00 to 2027-03-25 00:00.*<h2>science/s);
  await page.getByRole('combobox', { name: 'Rooms' }).selectOption('science');
  const readings = await download(page, 'Every reading (CSV)');
  expect(readFileSync(readings.path, 'utf8').match(/"science"/g)).toHaveLength(67 * 60 - 1);

  await press(page, 'Earlier');
  await page.getByRole('heading', { name: /^19\s?–\s?21 March 2027/ }).waitFor();
  await page.getByText('Nothing was recorded while rooms were in use').waitFor();
  await press(page, 'Summary (CSV)');
  await page.getByText('The history holds nothing for that time.').waitFor();
  await page.goBack();
  await rows.first().getByRole('link').click();
  await page.getByRole('heading', { name: /^March 2027/, level: 3 }).waitFor();
});

test('behind a TLS proxy, a backup needs the editing password, holds no secret, and restores a gateway with its uploaded calendar and the history of a renamed room', async () => {
  const port = await freePort();
  const alerts = { office: { driver: 'webhook', url: `http://127.0.0.1:${port}/SECRET`, token: 'SECRET' } };
  const site = new Installation({ web: { port }, alerts });
  site.env.CASEMENT_WEB_VIEW_PASSWORD = 'SECRET to look';
  site.env.CASEMENT_WEB_CONTROL_PASSWORD = 'SECRET to control';
  const { service, observer } = await site.startObserved();
  await service.logged(/The web page is at/);
  await observer.client.publishAsync('sensors/lab', '{"co2":777}', { qos: 1 });
  const exported = async (installation, room) => {
    const command = installation.ask('export', '--room', room);
    await command.exited;
    return command.stdout;
  };
  await eventually(async () => expect(await exported(site, 'lab')).toContain('"lab",777'));
  const owls = { ...mqttRoom('owls'), renamedFrom: ['lab'] };
  const calendar = ics(['DTSTART;VALUE=DATE:20270111']);
  const upload = `uploads/${await keepUpload(`${site.data}/uploads`, Buffer.from(calendar), '')}.ics`;
  const calendars = { terms: { file: `${site.data}/${upload}`, means: 'closed' } };
  site.configure({ web: { port }, alerts, calendars, rooms: { owls } });
  expect(await site.ask('reload').exited).toBe(0);

  const page = await open(`${await startTlsProxy(port)}#evidence`, { ...ABROAD, ignoreHTTPSErrors: true });
  const enter = async (label, password) => {
    await page.getByLabel(label, { exact: true }).fill(password);
    await page.keyboard.press('Enter');
  };
  await enter('Password', 'SECRET to control');
  await enter('Editing password', 'SECRET to control');
  await page.getByText('Turn it on with "sudo casement edit-password"').waitFor();
  writeFileSync(passwordFileIn(site.data), await hashPassword('SECRET to edit'));
  await enter('Editing password', 'SECRET to control');
  await page.getByText('That password is wrong.').waitFor();
  await page.getByLabel('Editing password').fill('SECRET to edit');
  const { path } = await download(page, 'Download');
  expect(
    gunzipSync(readFileSync(path))
      .toString('latin1')
      .match(/SECRET|token-key/),
  ).toBeNull();

  const newCard = new Installation();
  const restore = newCard.ask('restore', path, '--config', `${newCard.folder}/restored.json`);
  expect(await restore.exited).toBe(0);
  expect(restore.stdout).toContain('put them back at: alerts.office.url, alerts.office.token.');
  expect(readFileSync(`${newCard.data}/${upload}`, 'utf8')).toBe(calendar);
  expect(await exported(newCard, 'owls')).toContain('"owls",777');
});
