import { vi } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { EmulatedSerialPort } from '../../../src/drivers/emulated-serial-port.ts';
import { respondTo } from '../../../src/drivers/modbus/emulator.ts';
import { Gateway } from '../../../src/gateway/gateway.ts';
import { SiteDevices } from '../../../src/service/site-devices.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { startMqttRig } from './mqtt-rig.ts';

export const LINE = '/dev/ttyUSB0';

const sensors = {
  air: { driver: 'mqtt', topic: 'air', staleSeconds: 86_400 },
  panel: {
    driver: 'mqtt',
    topic: 'panel',
    fields: { fire: 'fire', windAlarm: 'gale', windowOpen: 'open' },
    staleSeconds: 86_400,
  },
};

/** A gateway with one room, `lab`, on its real drivers, a real broker and a Modbus unit, in virtual time. */
export async function startSite(room, rest = {}) {
  const rig = await startMqttRig();
  const { clock, broker } = rig;
  const unit = {
    isOn: true,
    holding: [0, 0],
    answersTo: () => unit.isOn,
    read: (_, address) => unit.holding[address],
    write(_, address, value) {
      unit.holding[address] = value;
      return true;
    },
  };
  const port = new EmulatedSerialPort((bytes) => respondTo(bytes, [unit]));
  const siteWith = (lab) =>
    parseSite(JSON.stringify({ timezone: 'UTC', ...rest, rooms: { lab: { sensors, ...lab } } }), 'site');
  const site = siteWith(room);
  const devices = new SiteDevices(site, {
    clock,
    broker,
    ports: { serial: async () => port.open() },
    siteFolder: '.',
  });
  await devices.prepare(site);
  const gateway = await Gateway.open({
    site,
    clock,
    storage: new VolatileStorage(),
    devices,
    log: silentLog,
    run: 'test',
  });
  gateway.start();
  await vi.dynamicImportSettled();
  await rig.say('panel', { fire: false, gale: false, open: false });
  await rig.pass(5);
  return {
    ...rig,
    gateway,
    devices,
    unit,
    state: () => gateway.states.lab,
    command: (command) => gateway.commandFromJson('lab', command, 'a test'),
    async reload(lab) {
      await devices.prepare(siteWith(lab));
      return gateway.reload(siteWith(lab));
    },
  };
}
