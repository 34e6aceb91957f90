import { onTestFinished } from 'vitest';
import { virtualLevel } from '../../../src/actuators/level-output.ts';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { wordedState } from '../../../src/room/room-state.ts';
import '../../../src/drivers/mqtt/driver.ts';
import { SensorBank } from '../../../src/drivers/sensor-bank.ts';
import { Gateway } from '../../../src/gateway/gateway.ts';
import { Disk } from '../disk.ts';
import { startMqttRig } from './mqtt-rig.ts';

/** A gateway whose room `a` hears one sensor, on topic `z/d`, through the real driver and a real broker. */
export async function startInputRig(sensor, retained = {}) {
  const rig = await startMqttRig();
  const { clock, broker } = rig;
  const disk = new Disk();
  const siteOf = (room, changes) => {
    const sensors = { d: { driver: 'mqtt', topic: 'z/d', ...sensor, ...changes } };
    const json = {
      safety: { holdMinutes: 0 },
      rooms: { [room]: { sensors, window: { driver: 'simulated' } } },
    };
    return parseSite(JSON.stringify(json), 'site');
  };
  let gateway: Gateway;
  const room = () => gateway.room(gateway.roomNames[0]);

  async function start() {
    const bank = new SensorBank({ clock, broker });
    const devices = {
      sensor: (_, options, onFault) => bank.open(options, onFault),
      relay: () => virtualRelay(),
      level: () => virtualLevel(() => {}),
    };
    const parts = { site: siteOf('a'), clock, storage: disk.mount(), devices, log: silentLog, run: 'test' };
    gateway = await Gateway.open(parts);
    bank.rememberIn(gateway.store);
    gateway.start();
    await rig.pass(0, 2);
  }

  for (const [topic, message] of Object.entries(retained)) await rig.say(topic, message, true);
  await start();
  onTestFinished(() => gateway.halt());

  const alarms = () => {
    room().decideNow();
    return wordedState(room().state).alarms;
  };
  return {
    ...rig,
    room,
    /** Sends each message live, a second apart. */
    async send(...messages) {
      for (const message of messages) {
        await rig.say('z/d', message);
        await clock.advance(1000);
      }
    },
    retain: (message) => rig.say('z/d', message, true),
    hazards: () =>
      Object.keys(room().sensorGroup.hazards).filter((name) => room().sensorGroup.hazards[name] === true),
    codes: () => alarms().map(({ code }) => code),
    complaint: () => alarms().find(({ code }) => code === 'sensor-silent')?.message,
    async reload(name, changes) {
      await gateway.reload(siteOf(name, changes));
      await rig.settle();
    },
    /** The gateway dies without a last commit. */
    async crash(meanwhile = () => {}) {
      gateway.halt();
      await meanwhile();
      await start();
    },
    async outage(meanwhile = () => {}) {
      broker.disconnect();
      await meanwhile();
      await rig.connect();
    },
  };
}
