import type { Command } from 'commander';
import { config, json } from '../arguments.ts';

export function addAlarmCommands(program: Command): void {
  const alarms = program
    .command('alarms')
    .description("list or acknowledge every gateway's alarms, in PostgreSQL");

  alarms
    .command('list', { isDefault: true })
    .description('list alarms that are on, or that nobody has acknowledged')
    .addOption(config())
    .addOption(json())
    .action(async (options) => (await import('./alarms.ts')).listAlarms(options));

  alarms
    .command('ack')
    .description('acknowledge an alarm')
    .argument('<id>', 'as listed, such as east-wing/b12/frost')
    .option('--by <name>', 'who acknowledges it (default: your login name)')
    .addOption(config())
    .addOption(json())
    .action(async (id, options) => (await import('./alarms.ts')).acknowledgeAlarm(id, options));
}
