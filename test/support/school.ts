import { readFileSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { expect } from 'vitest';
import { Installation } from './installation.ts';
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
  const service = site.start();
  await service.logged(/The web page is at/);
  return {
    site,
    service,
    port,
    url: `http://127.0.0.1:${port}/`,
    text: () => readFileSync(site.config, 'utf8'),
  };
}
