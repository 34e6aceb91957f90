import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { codeOf } from '../common/errors.ts';
import { addAlarmCommands } from './alarms/commands.ts';
import { addCommissioningCommands } from './commission/commands.ts';
import { addFleetCommands } from './fleet/commands.ts';
import { addLifeCycleCommands } from './lifecycle/commands.ts';
import { addEverydayCommands } from './operate/commands.ts';
import { addReportCommands } from './reports/commands.ts';
import { addServiceCommands } from './service/commands.ts';
import { exitWithError } from './terminal.ts';
import { addTrialCommands } from './trials/commands.ts';

/** Runs the command that the arguments name. */
export async function runProgram(): Promise<void> {
  // A reader that has gone, such as `head`, wants no more. A lost log must not stop the service.
  process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
  process.stderr.on('error', () => {});

  const program = new Command('casement')
    .description('Keeps rooms fresh and warm on little heat.')
    .version(manifest.version)
    .exitOverride();

  // Each command's code is loaded on demand, so that the service holds none of the others in memory.
  addTrialCommands(program);
  addServiceCommands(program);
  addCommissioningCommands(program);
  addEverydayCommands(program);
  addReportCommands(program);
  addAlarmCommands(program);
  addLifeCycleCommands(program);
  addFleetCommands(program);

  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
    exitWithError(error);
  }
}
