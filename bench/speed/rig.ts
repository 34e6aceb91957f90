import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type MqttClient } from 'mqtt';

/** Linux reports CPU time in hundredths of a second. */
const MICROSECONDS_PER_TICK = 10_000;

export const COMMAND = 'dist/casement.js';

/** A Mosquitto on loopback, a client of it, and a scratch folder. */
export class Rig {
  private readonly children = new Set<ChildProcess>();

  private constructor(
    readonly folder: string,
    readonly url: string,
    readonly client: MqttClient,
  ) {}

  static async start(): Promise<Rig> {
    const folder = mkdtempSync(join(tmpdir(), 'casement-bench-'));
    const port = await freePort();
    const settings = join(folder, 'mosquitto.conf');
    writeFileSync(settings, `listener ${port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n`);
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const mosquitto = spawn('mosquitto', ['-c', settings], { stdio: 'ignore', env });
    await once(mosquitto, 'spawn').catch(() => {
      throw new Error('The benchmark needs Mosquitto: apt install mosquitto');
    });
    const url = `mqtt://127.0.0.1:${port}`;
    const rig = new Rig(folder, url, connect(url, { reconnectPeriod: 50 }));
    rig.children.add(mosquitto);
    await new Promise((resolve) => rig.client.once('connect', resolve));
    return rig;
  }

  writeFile(name: string, text: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** Starts the service as users do, with its defaults and with storage on. */
  run(sitePath: string, dataName: string): ChildProcess {
    const args = [COMMAND, 'run', '--config', sitePath, '--data', join(this.folder, dataName)];
    const service = spawn(process.execPath, args, { stdio: 'ignore' });
    this.children.add(service);
    return service;
  }

  async stop(child: ChildProcess): Promise<void> {
    this.children.delete(child);
    if (child.kill()) await once(child, 'exit');
  }

  async close(): Promise<void> {
    this.client.end(true);
    for (const child of [...this.children].reverse()) await this.stop(child);
    rmSync(this.folder, { recursive: true });
  }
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
