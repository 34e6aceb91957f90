import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type MqttClient } from 'mqtt';

/** Linux reports CPU time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

const LAST_WORDS_LENGTH = 2000;
/** What the systemd unit sets. Node-RED gets it too, since it would help any program. */
const UNIT_ENVIRONMENT = Object.fromEntries(
  [...readFileSync('systemd/casement.service', 'utf8').matchAll(/^Environment=(\w+)=(.*)$/gm)].map(
    ([, name, value]) => [name, value],
  ),
);
const CASEMENT = [process.execPath, 'dist/casement.js'];
/** With no limit to its queues it drops nothing, so a slow subscriber still pays for every reading. */
const BROKER_SETTINGS = 'allow_anonymous true\nset_tcp_nodelay true\nmax_queued_messages 0\n';

export interface Timing {
  wallSeconds: number;
  /** This is over all threads. */
  cpuSeconds: number;
}

/** A Mosquitto on loopback, a client of it, a scratch folder, and the programs under test. */
export class Rig {
  /** Programs get the unit's settings, unless a measure is of a start by hand. */
  hasUnitSettings = true;
  private readonly programs = new Set<ChildProcess>();

  private constructor(
    readonly folder: string,
    readonly url: string,
    readonly client: MqttClient,
    private readonly mosquitto: ChildProcess,
  ) {}

  static async start(): Promise<Rig> {
    const folder = mkdtempSync(join(tmpdir(), 'casement-bench-'));
    const port = await freePort();
    const settings = join(folder, 'mosquitto.conf');
    writeFileSync(settings, `listener ${port} 127.0.0.1\n${BROKER_SETTINGS}`);
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const mosquitto = spawn('mosquitto', ['-c', settings], { stdio: 'ignore', env });
    await once(mosquitto, 'spawn').catch(() => {
      throw new Error('The benchmark needs Mosquitto: apt install mosquitto');
    });
    const url = `mqtt://127.0.0.1:${port}`;
    // With a keep-alive, the broker would hang up while a measure keeps this process busy preparing its input.
    const rig = new Rig(folder, url, connect(url, { reconnectPeriod: 50, keepalive: 0 }), mosquitto);
    await new Promise((resolve) => rig.client.once('connect', resolve));
    // Or a lone reading could wait 40 ms for the one before it to be acknowledged.
    (rig.client.stream as Socket).setNoDelay();
    return rig;
  }

  writeFile(name: string, text: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** What it writes is shown only if it fails. */
  spawn([program = '', ...args]: string[]): ChildProcess {
    // As bare as a service's, since a variable such as NODE_OPTIONS would change the figures.
    const env = { PATH: process.env.PATH, HOME: this.folder, ...(this.hasUnitSettings && UNIT_ENVIRONMENT) };
    const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], env });
    let lastWords = '';
    child.stderr.on('data', (text: Buffer) => {
      lastWords = (lastWords + text).slice(-LAST_WORDS_LENGTH);
    });
    this.programs.add(child);
    return child.once('close', (status) => {
      this.programs.delete(child);
      if (status) console.error(lastWords);
    });
  }

  /** Starts the service as users do, with its defaults and with storage on. */
  run(sitePath: string, dataName: string, wrapper: string[] = []): ChildProcess {
    const data = join(this.folder, dataName);
    return this.spawn([...wrapper, ...CASEMENT, 'run', '--config', sitePath, '--data', data]);
  }

  /** Resolves to the seconds that a whole command takes, start-up included. */
  async command(...args: string[]): Promise<number> {
    const startMs = performance.now();
    const [status] = await once(this.spawn([...CASEMENT, ...args]), 'exit');
    if (status !== 0) throw new Error(`"casement ${args.join(' ')}" ended with status ${status}`);
    return (performance.now() - startMs) / 1000;
  }

  /** Times any build's command. Its output is thrown away. */
  async time(program: string, ...args: string[]): Promise<Timing> {
    const timesPath = join(this.folder, 'times.txt');
    const script = 'TIMEFORMAT="%R %U %S"; { time "$@" 2>&3; } 3>&2 2>"$0"';
    const [status] = await once(
      this.spawn(['bash', '-c', script, timesPath, process.execPath, program, ...args]),
      'exit',
    );
    if (status !== 0) throw new Error(`"${program} ${args.join(' ')}" ended with status ${status}`);
    const [wall, user, system] = readFileSync(timesPath, 'utf8').split(' ');
    return { wallSeconds: Number(wall), cpuSeconds: Number(user) + Number(system) };
  }

  async stopPrograms(): Promise<void> {
    await Promise.all([...this.programs].map(kill));
  }

  async close(): Promise<void> {
    this.client.end(true);
    await this.stopPrograms();
    await kill(this.mosquitto);
    rmSync(this.folder, { recursive: true });
  }
}

/** An orderly stop would wait for the windows to shut. */
async function kill(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

export function privateMegabytes({ pid }: ChildProcess): number {
  return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** User and system time, over all threads. */
export function cpuMicroseconds({ pid }: ChildProcess): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * MICROSECONDS_PER_TICK;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
