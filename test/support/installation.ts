import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Observer } from './observer.ts';
import { PROJECT_FOLDER, Program, temporaryFolder } from './processes.ts';

export const CASEMENT = [process.execPath, join(PROJECT_FOLDER, 'dist/casement.js')];

/** A room that hears its air on `sensors/<name>`, with a simulated window. */
export function mqttRoom(name: string): object {
  return {
    sensors: { desk: { driver: 'mqtt', topic: `sensors/${name}` } },
    window: { driver: 'simulated' },
  };
}

/** A site file and a data folder, on which the built command can be run again and again. */
export class Installation {
  readonly folder = temporaryFolder();
  readonly config = join(this.folder, 'site.json');
  data = join(this.folder, 'data');
  env: NodeJS.ProcessEnv = { CASEMENT_MQTT_USERNAME: undefined, CASEMENT_MQTT_PASSWORD: undefined };
  /** A command that runs the one after it, such as `unshare`. */
  wrapper: string[] = [];
  command = CASEMENT;

  constructor(site: object = {}) {
    this.configure(site);
  }

  get database(): string {
    return join(this.data, 'casement.db');
  }

  /** By default one room, `lab`, on an embedded broker with a port of its own. */
  configure(site: object): void {
    const usual = {
      gateway: 'test',
      cycleSeconds: 1,
      mqtt: { embeddedPort: 0 },
      web: false,
      rooms: { lab: mqttRoom('lab') },
    };
    writeFileSync(this.config, JSON.stringify({ ...usual, ...site }));
  }

  start(subcommand: 'run' | 'safe-state' = 'run'): Program {
    const args = [subcommand, '--config', this.config, '--data', this.data];
    return new Program([...this.wrapper, ...this.command, ...args], { env: this.env });
  }

  /** A command that finds the service by its data folder. */
  ask(...args: string[]): Program {
    return new Program([...this.command, ...args, '--data', this.data]);
  }

  /** Starts the service, and joins it on its broker once it is online. */
  async startObserved(): Promise<{ service: Program; observer: Observer }> {
    const service = this.start();
    const [, url = ''] = await service.logged(/Connected to the broker at (\S+:\d+)/);
    const observer = await Observer.connect(url);
    await observer.statusBecomes('online');
    return { service, observer };
  }
}
