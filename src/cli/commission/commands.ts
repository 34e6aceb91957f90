import { Argument, type Command, Option } from 'commander';
import { JOG_OUTPUTS } from '../../actuators/roles.ts';
import { config, data, json, numberFrom, ROOM } from '../arguments.ts';

const windowName = (): Option => new Option('--window <name>', 'which window, in a room with several');

export function addCommissioningCommands(program: Command): void {
  program
    .command('init')
    .description('find the sensors, and write a starter site file')
    .option('--broker <url>', 'also find the devices on this MQTT broker')
    .option('--list', "only print the entries of the broker's devices")
    .addOption(config())
    .addOption(data())
    .addOption(json())
    .action(async (options) => (await import('./init.ts')).init(options));

  program
    .command('doctor')
    .description('check this gateway, and say how to fix what is wrong')
    .addOption(config())
    .addOption(data())
    .addOption(json())
    .action(async (options) => (await import('./doctor.ts')).doctor(options));

  program
    .command('install')
    .description('set up the user, folders and systemd unit')
    .option('--dry-run', 'say what would be done, and change nothing')
    .option('--uninstall', 'remove the unit, and keep the site file and the data')
    .action(async (options) => (await import('./install.ts')).install(options));

  program
    .command('edit-password')
    .description('set the password for editing on the web page')
    .option('--off', 'remove it, which turns editing off')
    .addOption(config())
    .addOption(data())
    .action(async (options) => (await import('./edit-password.ts')).editPassword(options));

  for (const [name, description] of [
    ['lock', "stop a room's windows, shade, fan and air unit, and keep them still for service"],
    ['unlock', 'end a service lock'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument('<room>', ROOM)
      .addOption(data())
      .action(async (room, options) => (await import('./lock.ts')).lock(room, name === 'lock', options));
  }

  program
    .command('jog')
    .description('run one output of a locked room briefly')
    .argument('<room>', ROOM)
    .addArgument(new Argument('<output>').choices(JOG_OUTPUTS))
    .option('--seconds <count>', 'for how long', numberFrom(0.1, 600), 2)
    .addOption(windowName())
    .addOption(data())
    .action(async (room, output, options) => (await import('./jog.ts')).jog(room, output, options));

  program
    .command('travel')
    .description("time a locked room's window in each direction")
    .argument('<room>', ROOM)
    .addOption(windowName())
    .addOption(data())
    .action(async (room, options) => (await import('./jog.ts')).travel(room, options));

  program
    .command('calibrate')
    .description('tell a CO2 sensor what its air holds, and keep a dated record')
    .argument('<room>', `${ROOM}, or "outdoor"`)
    .argument('<sensor>', "the sensor's name")
    .requiredOption('--ppm <level>', 'the true level: about 420 in outdoor air', numberFrom(400, 2000))
    .addOption(data())
    .addOption(json())
    .action(async (room, sensor, options) =>
      (await import('./calibrate.ts')).calibrate(room, sensor, options),
    );
}
