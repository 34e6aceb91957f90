import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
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
 * together may both be refused but never both admitted.
 */
export async function claimFolder(folder: string): Promise<FolderClaim> {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o750 });
    return await claim(folder);
  } catch (error) {
    if (!USERS_FAULTS.includes(codeOf(error) ?? '')) throw error;
    throw new InputError(
      `Cannot use ${folder} as the data folder (${messageOf(error)}). Choose one with --data.`,
    );
  }
}

async function claim(folder: string): Promise<FolderClaim> {
  const descriptor = openSync(folder, 'r');
  // A socket's path is cut at about 100 bytes, and this name for the folder is always short.
  const shortPath = process.platform === 'linux' ? `/proc/self/fd/${descriptor}` : folder;
  const ownName = `claim-${process.pid}-${process.hrtime.bigint().toString(36)}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();
  const release = (): void => {
    server.close();
    closeSync(descriptor);
  };
  try {
    await once(server.listen(join(shortPath, ownName)), 'listening');
    for (const name of readdirSync(folder)) {
      if (name === ownName || !CLAIM_NAME.test(name)) continue;
      if (await isAnswered(join(shortPath, name))) {
        throw new InputError(
          `Another Casement is already running on ${folder}. Stop it, or choose another --data.`,
        );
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
  const socket = connect(socketPath);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return codeOf(error) !== 'ECONNREFUSED' && codeOf(error) !== 'ENOENT';
  } finally {
    socket.destroy();
  }
}
