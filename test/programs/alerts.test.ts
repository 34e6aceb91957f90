import { expect, test, vi } from 'vitest';
import { startHttp, startSmtp } from '../core/alerts/rig.ts';
import { accessibilityFaults, PHONE, useBrowser } from '../support/browser.ts';
import { Installation } from '../support/installation.ts';
import { freePort } from '../support/processes.ts';
import { startLiveSchool } from '../support/school.ts';

const open = useBrowser();
const LAB = {
  label: 'Owls <b>',
  sensors: { desk: { driver: 'mqtt', topic: 'sensors/lab', fields: { fire: 'fire' } } },
};
const soon = (check) => vi.waitFor(check, { timeout: 30_000 });

test('a fire outlasts an outage and a kill, and is acknowledged on the page and listed by the command', async () => {
  const [http, smtp, port] = [await startHttp(), await startSmtp(), await freePort()];
  const alerts = { office: { driver: 'webhook', url: http.url }, mail: smtp.channel };
  const site = new Installation({ web: { port }, rooms: { lab: LAB }, alerts });
  const alarms = async (...args) => {
    const program = site.ask('alarms', ...args);
    return { status: await program.exited, stdout: program.stdout };
  };
  http.status = 503;
  smtp.isDown = true;
  const { service, observer } = await site.startObserved();
  await observer.client.publishAsync('sensors/lab', '{"co2":500,"temperature":21,"fire":true}', { qos: 1 });
  await service.logged(/Alert channel mail fails/);
  await soon(() => expect(http.requests).not.toEqual([]));
  await service.end('SIGKILL');
  expect((await alarms()).stdout).toMatch(
    /^test\/lab\/fire: raised .*, still on, NOT ACKNOWLEDGED\n {2}The fire/,
  );

  http.status = 200;
  smtp.isDown = false;
  await site.start().logged(/The web page is at/);
  await soon(() => {
    expect(http.taken).toMatchObject([{ alarms: [{ room: 'lab', code: 'fire', event: 'raised' }] }]);
    expect(smtp.mails).toMatchObject([{ subject: 'FIRE ALARM: Owls <b> (test)' }]);
  });

  const page = await open(http.taken[0].link, { viewport: PHONE });
  await page.getByRole('link', { name: 'Alarms' }).click();
  await page.locator('.title', { hasText: /^Owls <b> The fire input is on\./ }).waitFor();
  await page.getByLabel('Your name').fill('Ada');
  smtp.isDown = true;
  await page.getByRole('button', { name: 'Send a test' }).click();
  await page.getByText('office: Sent.').waitFor();
  await page.getByText(/^mail: .*status 451/).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByText(/acknowledged by Ada/).waitFor();

  expect((await alarms('ack', 'lab/fire', '--by', 'Bob')).stdout).toContain('acknowledged by Ada');
  expect((await alarms('ack', 'lab/frost')).status).toBe(2);
  expect(JSON.parse((await alarms('--history', '--json')).stdout).alarms).toMatchObject([
    { id: 'test/lab/fire' },
  ]);
  await soon(async () =>
    expect(await alarms('test')).toEqual({
      status: 1,
      stdout: expect.stringMatching(/^office: sent\.\nmail: FAILED/),
    }),
  );
});

test('one press acknowledges a cause that touches every room, and its message is not lost among their names', async () => {
  const { site, service, say, url } = await startLiveSchool();
  await say('roof', { fire: true });
  await service.logged(/Alarm in r40: The fire/);
  const page = await open(`${url}#alarms`, { viewport: PHONE });
  await page.locator('.title', { hasText: /^Every room ?The fire input is on\./ }).waitFor();
  await page.getByText('nobody is told of an alarm').waitFor();
  await page.getByRole('button', { name: 'Acknowledge' }).click();
  await page.getByRole('button', { name: 'Acknowledge' }).waitFor({ state: 'detached' });
  const listing = site.ask('alarms', '--json');
  await listing.exited;
  expect(JSON.parse(listing.stdout).alarms).toMatchObject(
    Array(40).fill({ code: 'fire', acknowledgedBy: 'the web page' }),
  );
});
