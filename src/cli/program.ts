import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addAlarmCommands } from './alarms/commands.ts';
import { addCommissioningCommands } from './commission/commands.ts';
import { addFleetCommands } from './fleet/commands.ts';
import { addLifeCycleCommands } from './lifecycle/commands.ts';
import { addEverydayCommands } from './operate/commands.ts';
import { addReportCommands } from './reports/commands.ts';
import { addServiceCommands } from './service/commands.ts';
import { addTrialCommands } from './trials/commands.ts';

export const program = new Command('casement')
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
