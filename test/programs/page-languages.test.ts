import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { compile } from '../../src/language/compile.ts';
import { catalogue as french } from '../../src/language/french.ts';
import { catalogue as german } from '../../src/language/german.ts';
import { MESSAGES as de } from '../../src/web/page/messages/de.ts';
import { MESSAGES as en } from '../../src/web/page/messages/en.ts';
import { MESSAGES as fr } from '../../src/web/page/messages/fr.ts';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { LAB, startSite } from '../support/page-site.ts';
import { EDIT_PASSWORD, startEditableSchool } from '../support/school.ts';

// Each story goes through many views.
vi.setConfig({ testTimeout: 120_000 });

const open = useBrowser();
const PHONE = { viewport: { width: 390, height: 844 }, locale: 'en-US' };
const WALL = { width: 1024, height: 600 };

const LANGUAGES = [
  {
    language: 'fr',
    words: fr,
    catalogue: french,
    readings: ['1\u202f850\u00a0ppm', '20,5\u00a0°C'],
    reason: /Le CO2 est à 1\s850 ppm/,
    refusal: /La salle Hiboux est verrouillée pour maintenance/,
    wrongPassword: 'Ce mot de passe est incorrect.',
    days: /lun\.–ven\./,
  },
  {
    language: 'de',
    words: de,
    catalogue: german,
    readings: ['1.850\u00a0ppm', '20,5\u00a0°C'],
    reason: /CO2 liegt bei 1\.850 ppm/,
    refusal: /Raum Hiboux ist zur Wartung gesperrt/,
    wrongPassword: 'Das Passwort ist falsch.',
    days: /Mo–Fr/,
  },
];

const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/** Lists the words that are broken over two lines, as they are where a button or a column is too narrow. */
function brokenWords() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode())
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/\p{L}{2,}/gu)) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      if (range.getClientRects().length > 1) broken.push(word);
    }
  return broken;
}

describe.each(LANGUAGES)(
  'in $language',
  ({ language, words, catalogue, readings, reason, refusal, wrongPassword, days }) => {
    const englishOnly = Object.values(en).filter((text) => !Object.values(words).includes(text));
    async function looksRight(page) {
      const lines = (await page.locator('body').innerText()).split('\n').map((line) => line.trim());
      expect(lines.filter((line) => englishOnly.includes(line))).toEqual([]);
      expect(await page.evaluate(brokenWords)).toEqual([]);
      expect(await accessibilityFaults(page)).toEqual([]);
    }

    test('a caretaker reads every view, and is refused, on a phone', async () => {
      const lab = {
        ...LAB,
        label: 'Hiboux',
        shade: { driver: 'simulated', facing: 180 },
        fan: { driver: 'simulated' },
      };
      const { site, url, breathe, state } = await startSite({ lab }, {}, { language, cycleSeconds: 1 });
      await breathe(1850, { temperature: 20.5 });
      const page = await open(url, PHONE);
      for (const reading of readings) await sees(page, reading);
      await sees(page, words.modelMade);
      expect(await page.locator('html').getAttribute('lang')).toBe(language);
      const fetched = await page.evaluate(() =>
        performance
          .getEntries()
          .filter((each) => each.transferSize >= 0)
          .map((each) => each.toJSON()),
      );
      expect(fetched.filter(({ name }) => /\/(messages|en|fr|de)\.js/.test(name))).toHaveLength(1);
      expect(fetched.reduce((sum, { transferSize }) => sum + transferSize, 0)).toBeLessThan(200_000);
      await page.getByText(words.changeTheWholeBuilding).click();
      await page.getByLabel(words.whatToDo).selectOption('away');
      await looksRight(page);

      await page.getByRole('link', { name: 'Hiboux' }).first().click();
      await sees(page, reason);
      expect((await state()).reason).toMatch(reason);
      await page.getByRole('button', { name: words.warmer }).click();
      await page.getByRole('button', { name: words.endHeating }).waitFor();
      await site.ask('lock', 'lab').exited;
      await page.getByRole('button', { name: words.open, exact: true }).click();
      await sees(page, refusal);
      await looksRight(page);

      for (const [link, text] of [
        [words.alarms, words.noChannels],
        [words.evidence, words.backupHint],
        [words.engineers, words.edgeHint],
      ]) {
        await page.getByRole('link', { name: link, exact: true }).click();
        await sees(page, text);
        await page.getByText(words.loading).waitFor({ state: 'hidden' });
        await looksRight(page);
      }
    });

    test('the wall display fits its longest words', async () => {
      const panel = { driver: 'mqtt', topic: 'sensors/lab', fields: { fire: 'fire' } };
      const lab = {
        ...LAB,
        label: 'W'.repeat(64),
        window: { driver: 'manual' },
        sensors: { ...LAB.sensors, panel },
      };
      const { url, breathe, service } = await startSite({ lab }, {}, { language });
      const page = await open(`${url}#display?room=lab`, { viewport: WALL });
      const shows = async (text) => {
        await sees(page, text);
        const boxes = await page
          .locator('.edge, .verdict > *')
          .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
        for (const [index, { top, bottom, left, right }] of boxes.entries()) {
          expect(top).toBeGreaterThanOrEqual(boxes[index - 1]?.bottom ?? 0);
          expect([left >= 0, right <= WALL.width, bottom <= WALL.height]).toEqual([true, true, true]);
        }
      };
      await shows(words.noReading);
      await breathe(1850, { temperature: 14, fire: false });
      await shows(words.veryStuffy);
      await sees(page, reason);
      const { alarms } = compile(catalogue, language);
      const longest = [
        { code: 'air-stale', message: alarms['air-stale']('lock') },
        { code: 'too-hot', message: alarms['too-hot']('lock', true) },
      ];
      // These take hours to arise, so they are put into the gateway's answer.
      await page.route('**/api/rooms*', async (route) => {
        const json = await (await route.fetch()).json();
        await route.fulfill({ json: { ...json, rooms: [{ ...json.rooms[0], alarms: longest }] } });
      });
      await shows(longest[1].message);
      await page.unrouteAll({ behavior: 'wait' });
      await breathe(1850, { fire: true });
      await shows(words.leaveTheBuilding);
      service.child.kill('SIGKILL');
      await shows(words.fireLastHeard.slice(-20));
    });

    test('a caretaker changes the settings', async () => {
      const { url } = await startEditableSchool({ top: `"language": "${language}",` });
      const page = await open(`${url}#settings`, PHONE);
      const press = (name) => page.getByRole('button', { name, exact: true }).click();
      await page.getByLabel(words.yourName).fill('Sam');
      await page.getByLabel(words.editingPassword).fill('wrong');
      await press(words.startEditing);
      await sees(page, wrongPassword);
      await page.getByLabel(words.editingPassword).fill(EDIT_PASSWORD);
      await press(words.startEditing);
      for (const [place, text] of [
        ['', words.changesHint],
        ['?part=schedule', days],
        ['?part=schedule&item=0', words.addHours],
        ['?part=calendars&item=new', words.calendarAddressHint],
        ['?part=alerts&item=new', words.summaryChoice],
        ['?part=comfort&item=0', words.co2Hint],
      ]) {
        await page.goto(`${url}#settings${place}`);
        await sees(page, text);
        await looksRight(page);
      }
      await page.getByLabel(words.heatToField).fill('19.5');
      await press(words.review);
      await sees(page, /19,5\s°C/);
      await looksRight(page);
      await press(words.save);
      await sees(page, words.saved);
    });
  },
);

test('an open wall display follows a change of language, and so does why, with the service running or not', async () => {
  const { site, url, breathe, service } = await startSite(undefined, {}, { cycleSeconds: 1 });
  await breathe(1850);
  const page = await open(`${url}#display?room=lab`, { viewport: WALL });
  await sees(page, en.veryStuffy);
  writeFileSync(
    site.config,
    JSON.stringify({ ...JSON.parse(readFileSync(site.config, 'utf8')), language: 'de' }),
  );
  await site.ask('reload').exited;
  await sees(page, de.veryStuffy);
  const why = async (...time) => {
    const command = site.ask('why', 'lab', ...time);
    await command.exited;
    return command.stdout;
  };
  expect(await why()).toMatch(/CO2 liegt bei/);
  const time = new Date().toISOString();
  service.child.kill('SIGTERM');
  await service.exited;
  expect(await why(time)).toMatch(/CO2 liegt bei/);
});
