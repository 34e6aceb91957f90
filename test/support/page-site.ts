import { Installation, mqttRoom } from './installation.ts';
import { freePort } from './processes.ts';

export const LAB = { ...mqttRoom('lab'), heating: { driver: 'simulated' } };

/** The built service with its page, whose rooms hear their air on `sensors/<name>`. */
export async function startSite(rooms = { lab: LAB }, env = {}, { web = {}, ...rest } = {}) {
  const port = await freePort();
  const site = new Installation({ web: { port, ...web }, rooms, ...rest });
  Object.assign(site.env, env);
  const { service, observer } = await site.startObserved();
  await service.logged(/The web page is at/);
  const say = (topic, json) => observer.client.publishAsync(topic, JSON.stringify(json), { qos: 1 });
  const breathe = async (co2, more = {}, room = 'lab') => {
    for (let count = 0; count < 3; count += 1)
      await say(`sensors/${room}`, { co2, temperature: 20, ...more });
  };
  const state = async (room = 'lab') => {
    const status = site.ask('status', '--json');
    await status.exited;
    return JSON.parse(status.stdout).rooms[room];
  };
  return { site, service, say, breathe, state, port, url: `http://127.0.0.1:${port}/` };
}

const WINGS = ['North wing', 'South wing', 'Science block', 'Infants'];
const LABELS = { r5: 'Éveil musical', r33: 'Owls', r37: 'Robins', r38: 'Wrens', r40: 'Library' };
const AIR = { r33: [1850, 21], r37: [600, 12], r38: [600, 29] };

/** Forty rooms in four groups. Near the end of the list, one is very stuffy, one cold, one hot and one silent. */
export async function startSchool(env = {}, rest = {}) {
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
