import { readFileSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { expect } from 'vitest';
import { Installation, mqttRoom } from './installation.ts';
import { LAB, startPage, startSite } from './page-site.ts';
import { freePort } from './processes.ts';

export const EDIT_PASSWORD = 'clé du gardien';

/** A school of 40 rooms from templates, as an installer would write it. `top` goes among the site's own keys. */
export function schoolText(top = '') {
  const classes = Array.from(
    { length: 36 },
    (_, index) =>
      `"c${index + 1}": { "template": "classroom", "groups": ["${index < 18 ? 'East' : 'West'} wing"] },`,
  );
  return `// Hill School
{
  "gateway": "test",
  "timezone": "Europe/Paris",
  "mqtt": { "embeddedPort": 0 },${top}
  "holidays": [
    { "from": "2020/2/17", "to": "2020/2/21" }, // Half term
    // The county sets this one.
    { "from": "2020-05-01" }
  ],
  "templates": {
    "classroom": {
      "schedule": [
        { "days": ["Monday", "tue", "wed", "thu", "fri"], "from": "8h30", "to": "12:00" }, // Mornings
        { "days": ["mon", "tue", "thu", "fri"], "from": "13:30", "to": "16:30" } // Afternoons
      ],
      "comfort": { "heatToC": 19 /* The governors' choice */, "humidityPercent": 70 },
      "sensors": { "wall": { "driver": "simulated" } },
      "heating": { "driver": "simulated" }
    }
  },
  "rooms": {
    ${classes.join('\n    ')}
    "lab": { "template": "classroom", "label": "Science", "comfort": null },
    "hall": { "template": "classroom", "label": "Hall", "schedule": [] },
    "office": { "template": "classroom", "label": "Office", "holidays": [], "comfort": { "heatToC": 21 } },
    // The caretaker lives here.
    "flat": { "template": "classroom", "label": "Flat", "schedule": null }
  }
}
`;
}

export function commentsOf(text) {
  return text.match(/(?<!:)\/\/.*|\/\*.*?\*\//g)?.map((comment) => comment.trimEnd());
}

export async function setPassword(site, password = EDIT_PASSWORD) {
  const command = site.ask('edit-password');
  command.child.stdin.end(`${password}\n`);
  expect(await command.exited).toBe(0);
}

/** Runs the built service on that school, with editing on. */
export async function startEditableSchool({ top = '', web = {}, files = {} } = {}) {
  const port = await freePort();
  const site = new Installation();
  writeFileSync(site.config, schoolText(`\n  "web": ${JSON.stringify({ port, ...web })},${top}`));
  for (const [name, text] of Object.entries(files)) writeFileSync(`${site.folder}/${name}`, text);
  await mkdir(site.data);
  await setPassword(site);
  return { ...(await startPage(site, port)), text: () => readFileSync(site.config, 'utf8') };
}

const WINGS = ['North wing', 'South wing', 'Science block', 'Infants'];
const LABELS = { r5: 'Éveil musical', r33: 'Owls', r37: 'Robins', r38: 'Wrens', r40: 'Library' };
const AIR = { r33: [1850, 21], r37: [600, 12], r38: [600, 29] };

/** Forty rooms in four groups, always in use, whose air a test can set. Near the end of the list, one is very stuffy, one cold, one hot and one silent. */
export async function startLiveSchool(env = {}, rest = {}) {
  const names = Array.from({ length: 40 }, (_, index) => `r${index + 1}`);
  const rooms = names.map((name, index) => {
    const label = LABELS[name] ?? `Class ${index + 1}`;
    return [name, { ...LAB, ...mqttRoom(name), label, groups: [WINGS[Math.floor(index / 10)]] }];
  });
  const fields = { fire: 'fire' };
  const outdoor = { sensors: { roof: { driver: 'mqtt', topic: 'roof', fields } } };
  const school = await startSite(Object.fromEntries(rooms), env, { outdoor, cycleSeconds: 5, ...rest });
  await school.say('roof', { temperature: 7, wind: 3, rain: false, fire: false });
  await Promise.all(
    names.slice(0, -1).map((name, index) => {
      const [co2, temperature] = AIR[name] ?? [440 + index, 20.5];
      return school.breathe(co2, { temperature }, name);
    }),
  );
  return school;
}
