import { expect, test } from 'vitest';
import { accessibilityFaults, PHONE, useBrowser } from '../support/browser.ts';
import { LAB, startSite } from '../support/page-site.ts';

const open = useBrowser();

async function pressByKeyboard(page, name) {
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let tabs = 0; tabs < 40 && (await focused()) !== name; tabs += 1) await page.keyboard.press('Tab');
  expect(await focused()).toBe(name);
  await page.keyboard.press('Enter');
}

test('by keyboard alone, a teacher opens, warms, quietens and shuts a room, and sees when each ends', async () => {
  const { url, breathe, state } = await startSite();
  const page = await open(url);
  await breathe(612);
  await page.getByText('612 ppm', { exact: true }).waitFor();
  await pressByKeyboard(page, 'lab');
  await page.getByRole('combobox').selectOption('1 hour');
  for (const [button, wish] of [
    ['Open', 'Window set by hand'],
    ['Warmer', 'Heating to 21.0\\s°C'],
    ['Quiet', 'Quiet'],
  ]) {
    await pressByKeyboard(page, button);
    await page.getByText(new RegExp(`${wish} until \\d\\d:\\d\\d \\(60\\smin left\\)`)).waitFor();
  }
  expect(await state()).toMatchObject({ mode: 'override', window: 1, heatToC: 21, quiet: true });

  await pressByKeyboard(page, 'Shut');
  await page.getByRole('definition').getByText('Shut', { exact: true }).waitFor();
  await pressByKeyboard(page, 'Back to automatic');
  await page.getByText('The room runs itself').waitFor();
  expect(await state()).toMatchObject({ mode: 'auto', heatToC: 20, quiet: false });
});

test('a teacher lowers the shade and boosts the air unit', async () => {
  const airUnits = { east: { driver: 'simulated', rooms: ['lab'] } };
  const { url, breathe, state } = await startSite(
    { lab: { ...LAB, shade: { driver: 'simulated' } } },
    {},
    { airUnits },
  );
  const page = await open(url);
  await breathe(612);
  await page.getByText('612 ppm', { exact: true }).waitFor();
  await pressByKeyboard(page, 'lab');
  await pressByKeyboard(page, 'Shade down');
  await page.getByText(/Shade set by hand until/).waitFor();
  await pressByKeyboard(page, 'Boost');
  await page.getByText(/Boost until/).waitFor();
  await page.getByRole('definition').getByText('Going down').waitFor();
  expect(await state()).toMatchObject({ shade: 1, airUnit: 1 });
  expect(await accessibilityFaults(page)).toEqual([]);
});

test('the display tells people when to open, and never says fresh without the gateway', async () => {
  const { url, breathe, service, site } = await startSite({ lab: { ...LAB, window: { driver: 'manual' } } });
  const page = await open(`${url}#display?room=lab`);
  const shows = (text) => page.getByText(text, { exact: true }).waitFor();
  await shows('No reading');
  await breathe(600);
  await shows('Fresh');

  // A frozen gateway is harder to notice than one that refuses.
  service.child.kill('SIGSTOP');
  await shows('No connection');
  expect(await page.locator('body').textContent()).not.toMatch(/Fresh|600/);
  service.child.kill('SIGCONT');
  await breathe(1300);
  await shows('Stuffy');
  await shows('Open the windows');
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.goto(`${url}#rooms`);
  await shows('1300 ppm');
  await service.end('SIGKILL');
  await page.getByRole('alert').getByText('No connection').waitFor();
  expect(await page.locator('body').textContent()).not.toMatch(/Stuffy|1300/);
  site.start();
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

test('the page says when safety holds a command back, and when a lock refuses one', async () => {
  const sensors = {
    ...LAB.sensors,
    panel: { driver: 'mqtt', topic: 'sensors/lab', fields: { armed: 'armed' } },
  };
  const { url, breathe, site } = await startSite({ lab: { ...LAB, sensors } });
  const page = await open(`${url}#room?room=lab`);
  await breathe(600, { armed: true });
  await page.getByText('600 ppm', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'Open' }).click();
  await page.getByText(/Safety holds this back\. The intruder alarm is set/).waitFor();
  const set = site.ask('set', 'lab', '--window', 'open');
  expect(await set.exited).toBe(0);
  expect(set.stdout).toMatch(/^Safety holds this back.*intruder alarm/);

  await site.ask('lock', 'lab').exited;
  await page.getByRole('button', { name: 'Open' }).click();
  await page.getByRole('alert').getByText('Room lab is locked for service').waitFor();
  expect(await site.ask('set', 'lab', '--window', 'open').exited).toBe(2);
});

test("a room's view shows every kind of alarm, and its display those for the people in it", async () => {
  const { url } = await startSite();
  const codes = ['air-stale', 'too-cold', 'too-hot', 'battery-low', 'duplicate-gateway'];
  const page = await open(`${url}#room?room=lab`, { viewport: PHONE });
  await page.route('**/api/rooms*', async (route) => {
    const json = await (await route.fetch()).json();
    json.rooms[0].alarms = codes.map((code) => ({ code, message: `What to do about ${code}.` }));
    await route.fulfill({ json });
  });
  for (const code of codes) await page.getByText(`Alarm. What to do about ${code}.`).waitFor();
  await page.goto(`${url}#display?room=lab`);
  await page.locator('.verdict small').first().waitFor();
  expect(await page.locator('.verdict small').allTextContents()).toEqual(
    codes.slice(0, 3).map((code) => `What to do about ${code}.`),
  );
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test('names and alarms stay text, and any name can be followed', async () => {
  const names = ['<img src=x onerror=alert(1)>', '..', 'a&room=b?%20', 'W'.repeat(64)];
  const room = { sensors: { desk: { driver: 'mqtt', topic: 'nothing', staleSeconds: 1 } } };
  const { url } = await startSite(Object.fromEntries(names.map((name) => [name, room])));
  const page = await open(url, { viewport: PHONE });
  await page.getByRole('button', { name: /more alarms/ }).click();
  await page.getByText(`Sensor ${names[0]}/desk gives no usable reading`).waitFor();
  expect(await page.locator('main img').count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  for (const name of names) {
    await page.getByRole('list', { name: 'Rooms' }).getByRole('link', { name, exact: true }).click();
    await page.getByRole('heading', { name, level: 1 }).waitFor();
    await page.locator('canvas').first().waitFor();
    // It has nothing to drive.
    expect(await page.getByText('Change it').count()).toBe(0);
    await page.goBack();
  }
});

test('one password shows the rooms, and only the other brings the buttons', async () => {
  const env = {
    CASEMENT_WEB_VIEW_PASSWORD: 'only looking',
    CASEMENT_WEB_CONTROL_PASSWORD: 'fenêtre ouverte',
  };
  const { url, state } = await startSite(undefined, env);
  const page = await open(`${url}#room?room=lab`);
  const signIn = async (label, password) => {
    await page.getByLabel(label, { exact: true }).fill(password);
    await page.keyboard.press('Enter');
  };
  await signIn('Password', 'a wrong one');
  await page.getByText('That password is wrong.').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await signIn('Password', 'only looking');
  await page.getByRole('heading', { name: 'Now' }).waitFor();
  expect(await page.getByRole('button', { name: 'Open' }).count()).toBe(0);

  await page.reload();
  await signIn('Control password', 'fenêtre ouverte');
  await page.getByRole('button', { name: 'Open' }).click();
  await page.getByText('Window set by hand').waitFor();
  expect((await state()).window).toBe(1);
  const authorization = `Bearer ${await page.evaluate(() => localStorage.getItem('casement-token'))}`;
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  expect((await fetch(`${url}api/rooms`, { headers: { authorization } })).status).toBe(401);
});

test('with only a password for looking, no form asks for one that could not work', async () => {
  const { url } = await startSite(undefined, { CASEMENT_WEB_VIEW_PASSWORD: 'only looking' });
  const page = await open(url);
  await page.getByLabel('Password').fill('only looking');
  await page.keyboard.press('Enter');
  await page.getByRole('list', { name: 'Rooms' }).waitFor();
  expect(await page.getByText('Change the whole building').count()).toBe(0);
  for (const view of ['room?room=lab', 'alarms']) {
    await page.goto(`${url}#${view}`);
    await page.getByRole('heading', { name: view === 'alarms' ? 'Alerts' : 'Change it' }).waitFor();
    await page.getByText('no control password is set').waitFor();
    expect(await page.locator('input[type=password]').count()).toBe(0);
  }
});

test('Cooler undoes Warmer, one override ends alone, and guesses are not called learned', async () => {
  const { url, breathe, state } = await startSite();
  await breathe(612);
  const page = await open(`${url}#room?room=lab`, { viewport: PHONE });
  await page.getByText('612 ppm', { exact: true }).waitFor();
  for (const [name, shown] of [
    ['Quiet', 'Quiet until'],
    ['Warmer', 'Heating to 21.0'],
    ['Cooler', 'Heating to 20.0'],
    ['Cooler', 'Heating to 19.0'],
  ]) {
    await page.getByRole('button', { name, exact: true }).click();
    await page.getByText(shown).waitFor();
  }
  await page.getByRole('button', { name: 'End the heating setting' }).click();
  await page.getByText('Heating to').waitFor({ state: 'detached' });
  expect(await state()).toMatchObject({ heatToC: 20, quiet: true });

  await page.getByText('Nothing yet.').waitFor();
  expect(await page.getByText('Power of the heating').isVisible()).toBe(false);
  await page.getByText('Starting guesses').click();
  await page.getByText('Power of the heating').waitFor();
});

test('a press shows that it waits, and word of a silent gateway goes when it is back', async () => {
  const { url, service, site } = await startSite();
  const page = await open(`${url}#room?room=lab`);
  await page.getByRole('button', { name: 'Quiet' }).waitFor();
  service.child.kill('SIGSTOP');
  await page.getByRole('button', { name: 'Quiet' }).click();
  await page.getByRole('button', { name: 'Quiet' }).and(page.locator('[aria-busy=true]')).waitFor();
  await service.end('SIGKILL');
  await page.locator('.fault').getByText('The gateway does not answer.', { exact: true }).waitFor();
  site.start();
  await page.getByText('your last press may not have reached it').waitFor();
  await expect.poll(() => page.getByText('does not answer').count(), { timeout: 15_000 }).toBe(0);
});

test('a cover that keeps reporting 0 is opening, then stuck, and never open under a green tick', async () => {
  const window = { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/w', travelSeconds: 5 };
  const { url, breathe, say } = await startSite({ lab: { ...LAB, window } });
  await breathe(600);
  await say('z/w', { position: 0 });
  const page = await open(`${url}#room?room=lab`);
  await page.getByRole('button', { name: 'Open' }).click();
  const shown = () => page.locator('.figures div', { hasText: 'Window' }).locator('dd').allTextContents();
  await expect.poll(shown, { timeout: 15_000 }).toEqual(['Shut', 'Opening', 'Target: 100\u00a0% open']);
  await say('z/w', { position: 0 });
  await expect.poll(shown, { timeout: 90_000 }).toEqual(['Shut', 'Stuck', 'Target: 100\u00a0% open']);
  await page.getByRole('link', { name: 'Wall display' }).click();
  await page.getByText('Window stuck').waitFor();
  expect(await page.locator('main').textContent()).not.toMatch(/Fresh|% open/);
}, 120_000);
