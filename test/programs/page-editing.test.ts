import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { accessibilityFaults, PHONE, useBrowser } from '../support/browser.ts';
import { eventually, LOOPBACK } from '../support/processes.ts';
import { commentsOf, EDIT_PASSWORD, setPassword, startEditableSchool } from '../support/school.ts';
import { startTlsProxy } from '../support/tls-proxy.ts';

// Each story takes a caretaker through several saves.
vi.setConfig({ testTimeout: 120_000 });

const open = useBrowser();
const PHONE_ABROAD = { viewport: PHONE, timezoneId: 'Pacific/Auckland', ignoreHTTPSErrors: true };

function dayIn(days) {
  return new Date(Date.now() + days * 86_400_000).toLocaleDateString('sv', { timeZone: 'Europe/Paris' });
}

function caretakerOf(page) {
  const caretaker = {
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name }).first().click(),
    fill: (label, text) => page.getByLabel(label, { exact: true }).last().fill(text),
    tick: (label) => page.getByLabel(label, { exact: true }).last().click(),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    async looksRight() {
      expect(await accessibilityFaults(page)).toEqual([]);
    },
    async goTo(...links) {
      await page.evaluate('location.hash = "settings"');
      for (const link of links)
        await page.locator('.settings').getByRole('link', { name: link }).first().click();
    },
    async signIn() {
      await caretaker.fill('Your name', 'Sam');
      await caretaker.fill('Editing password', EDIT_PASSWORD);
      await caretaker.press('Start editing');
    },
    async review() {
      await caretaker.press('Review');
      await caretaker.sees('What will change');
    },
    async save() {
      await caretaker.press('Save');
      await caretaker.sees('Saved. It is in force now.');
    },
  };
  return caretaker;
}

async function startEditing(options) {
  const school = await startEditableSchool(options);
  const page = await open(`${school.url}#settings`, PHONE_ABROAD);
  const answers = [];
  page.on('response', (response) => answers.push(response.text().catch(() => '')));
  const sam = caretakerOf(page);
  await sam.signIn();
  return { ...school, page, sam, allHeard: async () => (await Promise.all(answers)).join() };
}

async function startServer(answer = '') {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    response.end(answer);
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, LOOPBACK), 'listening');
  return { requests, url: `http://${LOOPBACK}:${server.address().port}/SECRET` };
}

test('behind TLS, a caretaker enters a holiday and an evening, sees the week, and undoes one', async () => {
  const files = { 'view.txt': 'only looking' };
  const { port, text } = await startEditableSchool({ web: { viewPasswordFile: 'view.txt' }, files });
  const before = text();
  const page = await open(await startTlsProxy(port), PHONE_ABROAD);
  const sam = caretakerOf(page);
  await sam.fill('Password', 'only looking');
  await sam.press('Sign in');
  await sam.sees('c36');
  const fetched = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .map(({ name }) => name)
        .join(),
    );
  expect(await fetched()).not.toContain('settings');
  await sam.follow('Settings');
  await sam.signIn();
  expect(await fetched()).toContain('settings');
  await sam.sees('Take holidays or lettings');
  await sam.looksRight();

  await sam.goTo('Holidays', 'Add a holiday');
  await sam.fill('First day', dayIn(6));
  await sam.fill('Last day', dayIn(0));
  await sam.press('Review');
  await sam.sees('The last day cannot come before the first.');
  await sam.fill('First day', dayIn(0));
  await sam.fill('Last day', dayIn(6));
  await sam.looksRight();
  await sam.review();
  await sam.sees('Holidays · All rooms but Flat, Office');
  expect(await page.locator('.week .changed').filter({ hasText: 'Not in use' }).count()).toBe(5);
  await sam.looksRight();
  expect(text()).toBe(before);
  await sam.save();
  await sam.sees('Past (2)');
  await sam.looksRight();

  await sam.goTo('Bookings', 'Add a booking');
  await sam.fill('What it is for', '<b>Parents</b>');
  await sam.fill('Day', dayIn(20));
  await sam.looksRight();
  await sam.fill('Find a room', 'hal');
  await sam.tick('Hall');
  await sam.review();
  await sam.sees(/18:00.*20:00 \(<b>Parents<\/b>\)/);
  await sam.save();
  expect(commentsOf(text())).toEqual(commentsOf(before));

  await sam.goTo('Changes');
  await sam.sees('Holidays · All rooms but');
  await sam.looksRight();
  await page.getByRole('link', { name: 'Undo' }).last().click();
  await sam.save();
  await sam.sees('Sam undid a change');
  expect([text().includes(dayIn(6)), text().includes(dayIn(20))]).toEqual([false, true]);
  await sam.goTo('Week by week');
  await sam.sees('Not in use');
  await sam.looksRight();
  await sam.press('Week after');
  await sam.sees('The week from');
});

test('timetables, terms, limits and names change for a template, a wing or a room, at once', async () => {
  const { page, sam, text, url } = await startEditing();
  const room = async (name) => (await (await fetch(`${url}api/rooms?room=${name}`)).json()).rooms[0];
  const before = text();
  await sam.goTo('Timetables');
  await sam.sees('Always in use');
  await sam.looksRight();
  await sam.follow('All rooms but Flat, Hall');
  await sam.fill('Until', '16:00');
  await sam.looksRight();
  await sam.review();
  await sam.looksRight();
  await sam.save();
  expect(text()).toBe(before.replace('16:30', '16:00'));

  await sam.goTo('Terms', 'Add a term');
  await sam.fill('Name of the term', 'Exams');
  await sam.fill('First day', dayIn(0));
  await sam.fill('Last day', dayIn(6));
  await sam.review();
  await sam.save();
  await sam.goTo('Timetables', 'In use only when booked');
  await sam.press('Add hours');
  await page.getByText('Terms:').click();
  await sam.tick('Exams');
  await sam.review();
  await sam.save();
  await sam.sees(/Mon–Fri, 08:30.*16:00 · Exams/);
  await sam.goTo('Terms', 'Exams');
  await sam.press('Remove');
  await sam.sees('A timetable has hours for this term.');

  await sam.goTo('Limits', 'Heat to 19');
  await sam.fill('Heat to (°C)', '27');
  await sam.press('Review');
  await sam.sees('the windows would fight the heating');
  await sam.fill('Heat to (°C)', '20.5');
  await sam.looksRight();
  await page.getByText('Rooms:').click();
  await sam.press('West wing');
  await sam.review();
  await sam.sees('Limits · West wing (18 rooms)');
  await sam.save();
  expect([(await room('c18')).limits.heatToC, (await room('c19')).limits.heatToC]).toEqual([19, 20.5]);

  await sam.goTo('Room names');
  await sam.fill('c1', 'Owls');
  await sam.looksRight();
  await sam.review();
  await sam.save();
  expect((await room('c1')).label).toBe('Owls');
});

test('an alert is added and moved, and its login is neither shown nor sent to the new address', async () => {
  const [first, second] = [await startServer(), await startServer()];
  const { page, sam, site, allHeard } = await startEditing();
  await sam.goTo('Alerts', 'Add an alert');
  await sam.fill('Name', 'My phone');
  await sam.fill('Address of the server', first.url);
  await page.getByText('Login, if the server needs one').click();
  await sam.fill('Access token, in place of both', 'SECRET');
  await sam.looksRight();
  await sam.review();
  await sam.save();
  expect(await site.ask('alarms', 'test').exited).toBe(0);
  expect(first.requests.at(-1).authorization).toBe('Bearer SECRET');

  await sam.follow('My phone');
  await sam.fill('New address of the server', second.url);
  await sam.sees('The stored login will not go to a new address.');
  await sam.review();
  await sam.save();
  expect(await site.ask('alarms', 'test').exited).toBe(0);
  expect(second.requests.at(-1)).not.toHaveProperty('authorization');

  await sam.follow('Undo');
  await sam.sees('It has a new address or login.');
  expect(await allHeard()).toContain('My phone');
  expect(await allHeard()).not.toContain('SECRET');
});

test('calendars come by upload or by address, are tried before they are saved, and keep their secret', async () => {
  const calendarOf = (title) =>
    `BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:${title}\nDTSTART:${dayIn(2).replaceAll('-', '')}T190000\nDURATION:PT2H\nEND:VEVENT\nEND:VCALENDAR\n`;
  const [published, webPage] = [await startServer(calendarOf('Judo')), await startServer('<html>')];
  const { page, sam, text, allHeard } = await startEditing();
  const upload = (content) =>
    page
      .getByLabel('Calendar file')
      .setInputFiles({ name: 'a.ics', mimeType: 'text/calendar', buffer: Buffer.from(content) });
  const weekShows = (title) =>
    eventually(async () => {
      await sam.goTo('Week by week');
      await page.locator('.week').first().waitFor();
      expect(await page.locator('main').textContent()).toContain(`21:00 (${title})`);
    });
  await sam.goTo('Calendars', 'Add a calendar');
  await sam.fill('Name', 'Lettings');
  await sam.tick('The rooms are closed, as for holidays');
  await sam.sees('Rooms: All rooms but Flat');
  await sam.tick('The rooms are booked, as for lettings');
  await sam.tick('A file that I upload');
  await sam.tick('Hall');
  await upload('Day,Event');
  await sam.press('Review');
  await sam.sees('It is not iCalendar in UTF-8.');
  await upload(calendarOf('Chorale d’été'));
  await sam.review();
  await sam.sees('21:00 (Chorale d’été)');
  await sam.looksRight();
  await sam.save();

  await sam.follow('Lettings');
  await sam.tick('An address, which keeps it up to date');
  await sam.fill('Address', webPage.url);
  await sam.press('Review');
  await sam.sees('It is not iCalendar in UTF-8.');
  await sam.looksRight();
  await sam.fill('Address', published.url);
  await sam.review();
  await sam.save();
  expect(text()).toContain(published.url);
  await weekShows('Judo');

  await sam.goTo('Changes', 'Undo');
  await sam.save();
  await weekShows('Chorale d’été');
  expect(await allHeard()).not.toContain('SECRET');
});

test('a form outlives its session, but not an edit by hand', async () => {
  const { sam, site, text } = await startEditing();
  await sam.goTo('Room names');
  await sam.fill('c1', 'Owls');
  await setPassword(site);
  await sam.press('Review');
  await sam.signIn();
  await sam.review();
  await sam.sees('Owls');

  const byHand = text().replace('// Mornings', '// Mornings, until June');
  writeFileSync(site.config, byHand);
  await sam.press('Save');
  await sam.sees('Somebody else has changed the settings meanwhile');
  expect(text()).toBe(byHand);

  await sam.goTo();
  await site.ask('edit-password', '--off').exited;
  await sam.press('Finish editing');
  await sam.sees('Editing is off.');
});
