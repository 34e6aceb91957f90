import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { AlarmHistory } from '../alarms/history.ts';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { CycleRecord } from '../history/cycle-record.ts';
import type { QuerySource } from '../history/query-source.ts';
import type { Registry } from '../lifecycle/registry.ts';
import type { Requests } from '../rpc/requests.ts';
import type { Clock } from '../time/clock.ts';
import type { EditingHost } from './editing/site-editor.ts';
import type { WebSettings } from './settings.ts';

/** This is far below the limit on open files, which devices need too. */
const MAX_CONNECTIONS = 200;

export interface WebParts {
  gateway: Gateway;
  alarms: AlarmHistory;
  requests: Requests;
  /** Its clock is the rooms'. */
  source: QuerySource;
  /** Times clients. In the demo it is not the rooms' clock. */
  clock: Clock;
  log: Log;
  builtInNets(): Registry[];
  /** The demo has no site file to edit. */
  editing?: EditingHost;
}

/** Records what the gateway last did, which cannot be asked afterwards. */
export interface LastActivity {
  roundAtMs: number;
  cycle?: CycleRecord;
}

/** Holds the port with a bare socket. HTTP and all behind it load when the first client comes. */
export class WebListener {
  private readonly server = createServer({ pauseOnConnect: true }, (socket) => void this.take(socket));
  private readonly sockets = new Set<Socket>();
  private readonly activity: LastActivity;
  private readonly stops: (() => void)[];
  private app: Promise<{ take(socket: Socket): void; close(): unknown }> | undefined;

  constructor(
    private readonly settings: WebSettings,
    private readonly parts: WebParts,
  ) {
    const { gateway, source } = parts;
    this.server.maxConnections = MAX_CONNECTIONS;
    // `listen` reports its own failure, and a connection that cannot be accepted must not end control.
    this.server.on('error', () => {});
    this.activity = { roundAtMs: source.clock.monotonicMs() };
    this.stops = [
      gateway.onRound(() => {
        this.activity.roundAtMs = source.clock.monotonicMs();
      }),
      gateway.onCycle((cycle) => {
        this.activity.cycle = cycle;
      }),
    ];
  }

  /** Resolves to the page's address. After a failure it may be called again. */
  async listen(port = this.settings.port): Promise<string> {
    const { host } = this.settings;
    await once(this.server.listen(port, host), 'listening');
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.server.address() as AddressInfo).port}/`;
  }

  async close(): Promise<void> {
    this.server.close();
    for (const stop of this.stops) stop();
    for (const socket of this.sockets) socket.destroy();
    await (await this.app)?.close();
  }

  private async take(socket: Socket): Promise<void> {
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket)).on('error', () => {});
    try {
      this.app ??= import('./app.ts').then(({ App }) => App.open(this.settings, this.parts, this.activity));
      (await this.app).take(socket);
    } catch (error) {
      this.app = undefined;
      socket.destroy();
      this.parts.log.warn(`The web page cannot be loaded: ${messageOf(error)}.`);
    }
  }
}
