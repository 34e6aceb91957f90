import type { Command } from 'commander';
import { config, data, INSTALLED_SITE, json } from '../arguments.ts';

/** Adds the commands that the unit runs, and the check that goes before them. */
export function addServiceCommands(program: Command): void {
  program
    .command('run')
    .description('run the service')
    .addOption(config())
    .addOption(data())
    .action(async (options) => (await import('./run.ts')).run(options));

  program
    .command('check')
    .description('validate a site file')
    .argument('[file]', 'the site file', INSTALLED_SITE)
    .addOption(json())
    .action(async (file, options) => (await import('./check.ts')).check(file, options));

  program
    .command('bacnet-points')
    .description("print the gateway's BACnet objects as CSV")
    .addOption(config())
    .addOption(data())
    .addOption(json())
    .action(async (options) => (await import('./bacnet-points.ts')).bacnetPoints(options));

  program
    .command('safe-state')
    .description('switch every local output off')
    .addOption(config())
    .addOption(data())
    .action(async (options) => (await import('./safe-state.ts')).safeState(options));

  program
    .command('reload')
    .description('apply the changed site file, or keep the old one if it is wrong')
    .addOption(data())
    .action(async (options) => (await import('./reload.ts')).reload(options));
}
