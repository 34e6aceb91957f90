import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type Account, findAccount } from '../../commissioning/accounts.ts';
import { type ServiceState, UNIT } from '../../commissioning/examination.ts';
import { Machine } from '../../commissioning/machine.ts';
import { messageOf } from '../../common/errors.ts';
import { callService, NoService } from '../../rpc/client.ts';
import type { Status } from '../../rpc/service-requests.ts';

export const machine = new Machine();

export function caller(): Account {
  const uid = process.getuid?.() ?? 0;
  return { name: findAccount(machine, uid)?.name ?? String(uid), uid, gids: process.getgroups?.() ?? [] };
}

export function loadPackage(name: string): void {
  createRequire(import.meta.url)(name);
}

/** Says `stopped` only when it is safe to use the buses. */
export async function serviceOn(dataFolder: string): Promise<ServiceState> {
  try {
    if (statSync(dataFolder, { throwIfNoEntry: false }))
      return { is: 'running', status: await callService<Status>(dataFolder, { kind: 'status' }) };
  } catch (error) {
    if (!(error instanceof NoService)) return { is: 'unreachable', reason: messageOf(error) };
  }
  return machine.isUnitActive(UNIT)
    ? { is: 'unreachable', reason: `The installed service is active, but does not answer on ${dataFolder}.` }
    : { is: 'stopped' };
}
