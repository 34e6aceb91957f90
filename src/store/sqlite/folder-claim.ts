import { once } from 'node:events';
import { chmodSync, closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../../common/errors.ts';

const CLAIM_NAME = /^claim-.+\.sock$/;
const USERS_FAULTS = ['EACCES', 'EPERM', 'ENOTDIR', 'EEXIST', 'ENOENT'];

export interface FolderClaim {
  release(): void;
}

/**
 * Makes this process the only service on a data folder. A claim is a listening socket, which the kernel
 * closes however its owner dies. Each claimant listens before it looks for others, so two that start
 * together may both be refused but never both admitted. Commands reach the service on the same socket.
 */
export async function claimFolder(
  folder: string,
  onConnection: (socket: Socket) => void,
): Promise<FolderClaim> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o750 });
    return await claim(folder, onConnection);
  } catch (error) {
    if (!USERS_FAULTS.includes(codeOf(error) ?? '')) throw error;
    throw new InputError(
      `Cannot use ${folder} as the data folder (${messageOf(error)}). Check its path and owner.`,
    );
  }
}

async function claim(folder: string, onConnection: (socket: Socket) => void): Promise<FolderClaim> {
  const descriptor = openSync(folder, 'r');
  const shortPath = shortPathOf(folder, descriptor);
  const ownName = `claim-${process.pid}-${process.hrtime.bigint().toString(36)}.sock`;
  const server = createServer({ allowHalfOpen: true }, onConnection).unref();
  const release = (): void => {
    server.close();
    closeSync(descriptor);
  };
  try {
    await once(server.listen(join(shortPath, ownName)), 'listening');
    // A connection that cannot be accepted is no reason to end control.
    server.on('error', () => {});
    chmodSync(join(folder, ownName), 0o600);
    for (const name of readdirSync(folder)) {
      if (name === ownName || !CLAIM_NAME.test(name)) continue;
      if (await isAnswered(join(shortPath, name))) {
        throw new InputError(`Another Casement is already running on ${folder}. Stop it first.`);
      }
      rmSync(join(folder, name), { force: true });
    }
  } catch (error) {
    release();
    throw error;
  }
  return { release };
}

async function isAnswered(socketPath: string): Promise<boolean> {
  try {
    return (await connectIfAlive(socketPath))?.destroy() !== undefined;
  } catch {
    return true;
  }
}

/** Connects to the service that holds a folder, if one does. It changes nothing there. */
export async function connectToClaimant(folder: string): Promise<Socket | undefined> {
  const names = readdirSync(folder).filter((name) => CLAIM_NAME.test(name));
  const descriptor = openSync(folder, 'r');
  try {
    for (const name of names) {
      const socket = await connectIfAlive(join(shortPathOf(folder, descriptor), name));
      if (socket) return socket;
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}

async function connectIfAlive(socketPath: string): Promise<Socket | undefined> {
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** A socket's path is cut at about 100 bytes, and this name for the folder is always short. */
function shortPathOf(folder: string, descriptor: number): string {
  return process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : folder;
}
