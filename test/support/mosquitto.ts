import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { IClientOptions } from 'mqtt';
import { Observer } from './observer.ts';
import { freePort, LOOPBACK, outputOf, Program, temporaryFolder } from './processes.ts';

/** Debian puts it in /usr/sbin, which is on root's path only. */
const PATH = `${process.env.PATH}:/usr/sbin`;
const OPEN_TO_ALL = ['allow_anonymous true'];

/** A real broker on a loopback port of its own. Sessions and retained messages survive `stop`. */
export class Mosquitto {
  readonly folder = temporaryFolder();
  private program: Program | undefined;

  /** Not yet started. */
  static async create(): Promise<Mosquitto> {
    return new Mosquitto(await freePort());
  }

  static async started(): Promise<Mosquitto> {
    const broker = await Mosquitto.create();
    await broker.start();
    return broker;
  }

  private constructor(readonly port: number) {}

  get url(): string {
    return `mqtt://${LOOPBACK}:${this.port}`;
  }

  async start(settings = OPEN_TO_ALL): Promise<void> {
    const config = join(this.folder, 'mosquitto.conf');
    const lines = [
      `user ${userInfo().username}`,
      'persistence true',
      `persistence_location ${this.folder}/`,
      'set_tcp_nodelay true',
      `listener ${this.port} ${LOOPBACK}`,
      ...settings,
    ];
    writeFileSync(config, `${lines.join('\n')}\n`);
    this.program = new Program(['mosquitto', '-c', config], { env: { PATH } });
    await this.program.logged(/mosquitto version \S+ running/);
  }

  async stop(): Promise<void> {
    await this.program?.end('SIGTERM');
  }

  /** Its connections stay open, and the kernel still accepts new ones. */
  freeze(): void {
    this.program?.child.kill('SIGSTOP');
  }

  thaw(): void {
    this.program?.child.kill('SIGCONT');
  }

  /** Settings for `start` that admit this user alone. */
  async loginFor(username: string, password: string): Promise<string[]> {
    const file = join(this.folder, 'passwords');
    await outputOf(['mosquitto_passwd', '-c', '-b', file, username, password]);
    return ['allow_anonymous false', `password_file ${file}`];
  }

  /** With a lasting session, as any consumer needs that wants history from while it was away. */
  observe(options: IClientOptions = {}, url = this.url): Promise<Observer> {
    return Observer.connect(url, { clientId: 'observer', clean: false, keepalive: 0, ...options });
  }
}
