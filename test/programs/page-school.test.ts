import { expect, test } from 'vitest';
import { startHttp } from '../core/alerts/rig.ts';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { startLiveSchool } from '../support/school.ts';
import { startTlsProxy } from '../support/tls-proxy.ts';

const open = useBrowser();
const viewport = { width: 390, height: 844 };
const SOON = { timeout: 20_000 };

const textsOf = (locator) => async () =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const problems = (page) => page.getByRole('list', { name: 'Problems' }).getByRole('listitem');
const rows = (page) => page.getByRole('list', { name: 'Rooms' }).getByRole('listitem');

test("a phone's first screen names and links every problem of 40 rooms, with fire first", async () => {
  const { url, say, service } = await startLiveSchool();
  const page = await open(url, { viewport });
  const troubles = [
    'Very stuffy Owls 1850 ppm',
    'Cold Robins 12 °C',
    'Hot Wrens 29 °C',
    'No reading Library',
  ];
  await expect.poll(textsOf(problems(page)), SOON).toEqual(troubles);
  expect((await rows(page).first().boundingBox()).y).toBeLessThan(viewport.height);
  expect(await page.evaluate(() => document.body.scrollHeight)).toBeLessThan(4 * viewport.height);
  expect(await rows(page).filter({ hasText: 'Robins' }).locator('.badge').textContent()).toBe('Cold');
  expect(await accessibilityFaults(page)).toEqual([]);
  await problems(page).getByRole('link', { name: 'Robins' }).click();
  await page.getByRole('heading', { name: 'Robins' }).waitFor();
  await page.goBack();

  await say('roof', { fire: true });
  const fire = ['Fire Every room The fire input is on.'];
  await expect.poll(textsOf(problems(page).first()), SOON).toEqual(fire);
  await service.end('SIGKILL');
  await page.getByText('No connection').waitFor();
  expect(await textsOf(problems(page))()).toEqual(fire);
});

test('search and groups narrow the list, and Back keeps them and the scroll position', async () => {
  const page = await open((await startLiveSchool()).url, { viewport });
  const names = textsOf(rows(page).getByRole('link'));
  const visit = async (name) => {
    await rows(page).getByRole('link', { name }).click();
    await page.getByRole('heading', { name }).waitFor();
    await expect.poll(() => page.evaluate('scrollY')).toBe(0);
    await page.goBack();
    await rows(page).first().waitFor();
  };
  await rows(page).getByRole('link', { name: 'Class 30' }).scrollIntoViewIfNeeded();
  const scrollY = await page.evaluate('scrollY');
  expect(scrollY).toBeGreaterThan(1000);
  await visit('Class 30');
  expect(await page.evaluate('scrollY')).toBe(scrollY);

  await page.getByLabel('Find a room').fill(' EVEIL');
  await expect.poll(names).toEqual(['Éveil musical']);
  await page.getByLabel('Group').selectOption('Infants');
  await page.getByText('No room matches').waitFor();
  await page.getByLabel('Find a room').fill('owl');
  await page.waitForURL(/#rooms\?search=owl&group=Infants$/);
  await visit('Owls');
  expect(await names()).toEqual(['Owls']);
  expect(await page.getByLabel('Group').inputValue()).toBe('Infants');
  await page.getByRole('navigation').getByRole('link', { name: 'Rooms' }).click();
  await expect.poll(names).toHaveLength(40);
});

test('behind a TLS proxy, a caretaker commands a group, and sends the building away and back', async () => {
  const { port, site, state } = await startLiveSchool({ CASEMENT_WEB_CONTROL_PASSWORD: 'open sesame' });
  await site.ask('lock', 'r12').exited;
  const page = await open(await startTlsProxy(port), { viewport, ignoreHTTPSErrors: true });
  await page.getByLabel('Password').fill('open sesame');
  await page.keyboard.press('Enter');
  await page.getByLabel('Group').selectOption('South wing');
  await page.getByText('Change every room in South wing').click();
  await page.getByLabel('What to do').selectOption('Open the windows');
  await page.getByRole('button', { name: 'Send to 10 rooms' }).click();
  await page.getByText('9 rooms have taken it.').waitFor();
  await page.getByText('Refused Class 12').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  expect([(await state('r11')).window, (await state('r1')).window]).toEqual([1, 0]);

  await page.getByLabel('Group').selectOption('All rooms');
  await page.getByText('Change the whole building').click();
  await page.getByLabel('What to do').selectOption('Away: nobody is here');
  await page.getByRole('button', { name: 'Send to 40 rooms' }).click();
  await page.getByText(/^The building is away until .*00:00\.$/).waitFor();
  await rows(page).first().getByText('Not in use').waitFor();
  // Its air shows that the class is there after all.
  expect(await state('r33')).toMatchObject({ reason: expect.not.stringContaining('not in use') });
  await page.getByRole('button', { name: 'All back in use' }).click();
  await rows(page).first().getByText('Not in use').waitFor({ state: 'detached' });

  await rows(page).getByRole('link', { name: 'Robins' }).click();
  await page.getByRole('link', { name: 'Wall display' }).click();
  await page.getByText('Cold', { exact: true }).waitFor();
});

test('behind a TLS proxy, a caretaker reads the history, ranks the rooms and deals with an alarm', async () => {
  const hook = await startHttp();
  const { port, breathe, say } = await startLiveSchool(
    { CASEMENT_WEB_CONTROL_PASSWORD: 'open sesame' },
    { alerts: { office: { driver: 'webhook', url: hook.url } } },
  );
  await breathe(600, { temperature: 5 }, 'r40');
  const page = await open(await startTlsProxy(port), { viewport, ignoreHTTPSErrors: true });
  const visit = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
  await page.getByLabel('Password').fill('open sesame');
  await page.keyboard.press('Enter');

  await visit('Alarms');
  await page.locator('.title', { hasText: /^Library The room fell below 7/ }).waitFor();
  await page.getByLabel('Your name').fill('Ada');
  await page.getByRole('button', { name: 'Acknowledge' }).first().click();
  await page.getByText(/acknowledged by Ada/).waitFor();
  await page.getByRole('button', { name: 'Send a test' }).click();
  await page.getByText('office: Sent.').waitFor();
  const frost = { room: 'r40', label: 'Library', code: 'frost', event: 'raised' };
  await expect.poll(() => hook.taken.flatMap(({ alarms }) => alarms), SOON).toMatchObject([frost]);

  await visit('Evidence');
  const worst = page.locator('.ranking[aria-busy="false"] li').first().getByRole('link');
  await expect.poll(textsOf(worst), SOON).toEqual(['Owls']);
  await worst.click();
  await page.locator('.history').getByRole('button', { name: 'Day', exact: true }).click();
  await page.getByRole('img', { name: /^CO₂: from 1850 to 1850 ppm/ }).waitFor();
  await page.locator('.history').getByRole('button', { name: 'Earlier' }).click();
  await page.reload();
  await page.getByText('Nothing was recorded in this period.').waitFor();

  await say('roof', { fire: true });
  await visit('Alarms');
  expect(await page.getByLabel('Your name').inputValue()).toBe('Ada');
});
