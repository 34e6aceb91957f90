import { execFile, execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chownSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const LOOPBACK = '127.0.0.1';
/** Debian keeps the server's programs off the path, in a folder for each version. */
const VERSIONS = '/usr/lib/postgresql';

/** The server refuses to run as root. */
function serverUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'postgres']));
  return { uid: id('-u'), gid: id('-g') };
}

/** Below the range that the kernel hands out, so that nothing takes it while the server restarts. */
function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(freePort()));
    server.listen(12_000 + Math.floor(Math.random() * 8000), LOOPBACK, () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}

/** A real cluster of its own, on loopback. `admin` needs no password, and all others do. Call `remove` at the end. */
export class Postgres {
  readonly folder = mkdtempSync(join(tmpdir(), 'casement-postgres-'));
  private readonly data = join(this.folder, 'data');
  private readonly user = serverUser();
  private frozen: number[] = [];
  private databases = 0;
  private isRunning = false;

  static async started(settings: string[] = []): Promise<Postgres> {
    const server = new Postgres(await freePort());
    server.own(server.folder);
    await server.run(
      'initdb',
      '--username=admin',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
      '--auth=reject',
    );
    const rules = [`host all admin ${LOOPBACK}/32 trust`, `host all all ${LOOPBACK}/32 scram-sha-256`];
    writeFileSync(join(server.data, 'pg_hba.conf'), `${rules.join('\n')}\n`);
    await server.start([
      `listen_addresses = '${LOOPBACK}'`,
      `port = ${server.port}`,
      "unix_socket_directories = ''",
      // Tests kill the server, and never the machine.
      'fsync = off',
      ...settings,
    ]);
    return server;
  }

  private constructor(readonly port: number) {}

  /** With no login in it. */
  urlOf(database: string): string {
    return `postgres://${LOOPBACK}:${this.port}/${database}`;
  }

  /** Makes an empty database, and returns options that reach it as `admin`. */
  async createDatabase(): Promise<{ url: string; username: string }> {
    const name = `test_${++this.databases}`;
    await this.sql(this.urlOf('postgres'), `CREATE DATABASE ${name}`);
    return { url: this.urlOf(name), username: 'admin' };
  }

  async sql(url: string, text: string, login = 'admin'): Promise<pg.QueryResultRow[]> {
    const client = new pg.Client(url.replace('//', `//${login}@`)).on('error', () => {});
    await client.connect();
    try {
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }

  /** Gives a file to the server's user. */
  own(path: string): void {
    if (this.user) chownSync(path, this.user.uid, this.user.gid);
  }

  async start(settings: string[] = []): Promise<void> {
    appendFileSync(join(this.data, 'postgresql.conf'), `${settings.join('\n')}\n`);
    await this.run('pg_ctl', 'start', '--log', join(this.folder, 'log'));
    this.isRunning = true;
  }

  /** With no checkpoint and no goodbye, so that the next start recovers. */
  async crash(): Promise<void> {
    this.thaw();
    if (this.isRunning) await this.run('pg_ctl', 'stop', '--mode=immediate');
    this.isRunning = false;
  }

  /** Its connections stay open, and the kernel still accepts new ones. */
  freeze(): void {
    const pid = Number.parseInt(readFileSync(join(this.data, 'postmaster.pid'), 'utf8'), 10);
    process.kill(pid, 'SIGSTOP');
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    this.frozen = [...children.map(Number), pid];
    for (const each of this.frozen) process.kill(each, 'SIGSTOP');
  }

  thaw(): void {
    for (const pid of this.frozen.splice(0)) process.kill(pid, 'SIGCONT');
  }

  async remove(): Promise<void> {
    await this.crash();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async run(program: string, ...args: string[]): Promise<void> {
    const newest = String(Math.max(...readdirSync(VERSIONS).map(Number)));
    const file = join(VERSIONS, newest, 'bin', program);
    await promisify(execFile)(file, [...args, '--pgdata', this.data], { ...this.user, cwd: this.folder });
  }
}
