import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { makeCertificate } from '../support/certificates.ts';
import { startSchool } from '../support/page-site.ts';
import { temporaryFolder } from '../support/processes.ts';

const open = useBrowser();
const viewport = { width: 390, height: 844 };
const SOON = { timeout: 20_000 };

const textsOf = (locator) => async () =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
const problems = (page) => page.getByRole('list', { name: 'Problems' }).getByRole('listitem');
const rows = (page) => page.getByRole('list', { name: 'Rooms' }).getByRole('listitem');

test("a phone's first screen names and links every problem of 40 rooms, with fire first", async () => {
  const { url, say, service } = await startSchool();
  const page = await open(url, { viewport });
  const troubles = ['Stuffy Owls 1850 ppm', 'Cold Robins 12 °C', 'Hot Wrens 29 °C', 'No reading Library'];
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
  const page = await open((await startSchool()).url, { viewport });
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

/** Ends TLS in front of the page, and passes the Host header on, as the manual's nginx does. */
async function startProxy(port) {
  const folder = temporaryFolder();
  await makeCertificate(folder, 'proxy');
  const [key, cert] = ['key', 'crt'].map((kind) => readFileSync(join(folder, `proxy.${kind}`)));
  const proxy = createServer({ key, cert }, (from, to) => {
    const { method, url: path, headers } = from;
    const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (answer) =>
      answer.pipe(to.writeHead(answer.statusCode, answer.headers)),
    );
    from.pipe(onward.on('error', () => to.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  return `https://127.0.0.1:${proxy.address().port}/`;
}

test('behind a TLS proxy, a caretaker commands a group, and sends the building away and back', async () => {
  const { port, site, state } = await startSchool({ CASEMENT_WEB_CONTROL_PASSWORD: 'open sesame' });
  await site.ask('lock', 'r12').exited;
  const page = await open(await startProxy(port), { viewport, ignoreHTTPSErrors: true });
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
