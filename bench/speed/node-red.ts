import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Contender } from './contender.ts';

const VERSION = '4.1.18';
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'casement-bench');

/** With neither root it serves nothing, which spares it the editor's memory and start time. */
const SETTINGS = {
  uiHost: '127.0.0.1',
  httpAdminRoot: false,
  httpNodeRoot: false,
  telemetry: { enabled: false, updateNotification: false },
  credentialSecret: false,
  functionExternalModules: false,
  externalModules: { autoInstall: false, palette: { allowInstall: false } },
  logging: { console: { level: 'warn' } },
};

/**
 * The least that could be called a controller: check, median of three, two thresholds with hysteresis, and a
 * message only when an output changes. `Math` is left alone, as a function node's globals are slow to reach.
 */
const LOGIC = `
const { co2, temperature } = msg.payload;
if (!(co2 >= 250 && co2 <= 10000 && temperature >= -20 && temperature <= 60)) return null;
const room = (context.get('rooms')[msg.topic] ??= { last: co2, beforeLast: co2, window: -1, heating: 0 });
const { last, beforeLast } = room;
const low = last < beforeLast ? last : beforeLast;
const high = last + beforeLast - low;
const smooth = co2 < low ? low : co2 > high ? high : co2;
room.beforeLast = last;
room.last = co2;
const window = smooth > 1000 ? 1 : smooth < 800 || room.window < 0 ? 0 : room.window;
const heating = window === 1 || temperature > 21 ? 0 : temperature < 20.5 ? 1 : room.heating;
if (window === room.window && heating === room.heating) return null;
room.window = window;
room.heating = heating;
msg.topic = 'node-red/' + msg.topic.slice('sensors/'.length) + '/state';
msg.payload = { co2: smooth, temperature, window, heating };
return msg;
`;

function flow(brokerUrl: string): object[] {
  const { hostname, port } = new URL(brokerUrl);
  const [z, broker] = ['tab', 'broker'];
  const initialize = "context.set('rooms', {});";
  return [
    { id: z, type: 'tab' },
    { id: broker, type: 'mqtt-broker', broker: hostname, port, protocolVersion: '4', cleansession: true },
    {
      id: 'in',
      type: 'mqtt in',
      z,
      broker,
      topic: 'sensors/+',
      qos: '0',
      datatype: 'json',
      wires: [['logic']],
    },
    { id: 'logic', type: 'function', z, initialize, func: LOGIC, outputs: 1, wires: [['out']] },
    { id: 'out', type: 'mqtt out', z, broker, qos: '0', retain: 'true', wires: [] },
  ];
}

/** Installs it at first use, outside the project. One flow serves any number of rooms. */
export function nodeRed(): Contender {
  const folder = join(CACHE, `node-red-${VERSION}`);
  const program = join(folder, 'node_modules/node-red/red.js');
  if (!existsSync(program)) {
    console.error(`Installing Node-RED ${VERSION} in ${folder}`);
    const quietly = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
    execFileSync('npm', ['install', '--prefix', folder, ...quietly, `node-red@${VERSION}`]);
  }
  return {
    prepare(rig, name) {
      const settings = rig.writeFile('settings.cjs', `module.exports = ${JSON.stringify(SETTINGS)};`);
      const flows = rig.writeFile('flows.json', JSON.stringify(flow(rig.url)));
      const userFolder = join(rig.folder, `node-red-${name}`);
      return {
        stateTopic: 'node-red/r0/state',
        start: () =>
          rig.spawn([process.execPath, program, '--settings', settings, '--userDir', userFolder, flows]),
      };
    },
  };
}
