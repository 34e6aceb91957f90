import { Installation, mqttRoom } from './installation.ts';
import { freePort } from './processes.ts';

export const LAB = { ...mqttRoom('lab'), heating: { driver: 'simulated' } };

/** The built service with its page, whose rooms hear their air on `sensors/<name>`. */
export async function startSite(rooms = { lab: LAB }, env = {}, { web = {}, ...rest } = {}) {
  const port = await freePort();
  const site = new Installation({ web: { port, ...web }, rooms, ...rest });
  Object.assign(site.env, env);
  return startPage(site, port);
}

/** Starts an installation whose site file puts the page on `port`. */
export async function startPage(site, port) {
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
