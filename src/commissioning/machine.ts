import { readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';

/** The files of a machine whose root is `root`. One that cannot be read counts as absent. */
export class Machine {
  constructor(private readonly root = '/') {}

  pathOf(path: string): string {
    return join(this.root, path);
  }

  read(path: string): string | undefined {
    return attempt(() => readFileSync(this.pathOf(path), 'utf8'));
  }

  list(folder: string): string[] {
    return attempt(() => readdirSync(this.pathOf(folder)).sort()) ?? [];
  }

  stat(path: string): Stats | undefined {
    return attempt(() => statSync(this.pathOf(path)));
  }

  linkTarget(path: string): string | undefined {
    return attempt(() => readlinkSync(this.pathOf(path)));
  }

  /** The path once every link in it is followed. */
  realPath(path: string): string | undefined {
    return attempt(() => join('/', relative(realpathSync(this.root), realpathSync(this.pathOf(path)))));
  }

  /** The kernel's name for a device, such as `ttyS0` for `/dev/serial0`. */
  deviceName(path: string): string {
    return basename(this.realPath(path) ?? path);
  }

  /** Any user can see this, whereas only root and the service can open its socket. */
  isUnitActive(unit: string): boolean {
    return this.list('/run/systemd/units').includes(`invocation:${unit}`);
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
