import { onTestFinished } from 'vitest';
import { startPostgres } from '../../src/postgres/link.ts';
import { resolveAddress } from '../../src/store/postgres/address.ts';
import { startGateway } from '../core/room/rig.ts';
import { CASEMENT, Installation } from './installation.ts';
import { Program } from './processes.ts';

/** A gateway in virtual time that reports to a real database. */
export async function startLinkedGateway(postgres, { name = 'east', ...options } = {}) {
  const rig = await startGateway({ ...options, site: { gateway: name, ...options.site } });
  const lines: string[] = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const stop = startPostgres(await resolveAddress(postgres, '.', {}), { ...rig, log });
  onTestFinished(stop);
  return { ...rig, lines, stop };
}

/** Runs `casement alarms` to its end. */
export async function alarmsCommand(postgres, ...args: string[]) {
  const { config } = new Installation({ postgres, timezone: 'UTC' });
  const program = new Program([...CASEMENT, 'alarms', ...args, '--config', config], {
    env: { SUDO_USER: 'alice' },
  });
  return { status: await program.exited, stdout: program.stdout, stderr: program.stderr };
}
