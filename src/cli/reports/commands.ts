import { type Command, Option } from 'commander';
import { data, json, numberFrom, timeZone } from '../arguments.ts';

function withSelection(command: Command): Command {
  return command
    .option('--from <time>', 'a first day such as 2027-01-11, or a time such as "yesterday 14:05"')
    .option('--to <time>', 'a last day, which is included, or a time')
    .option('--room <name>', 'only this room')
    .option('--timezone <zone>', "the zone of times that name none (default: the site's)", timeZone)
    .addOption(data());
}

export function addReportCommands(program: Command): void {
  withSelection(program.command('report'))
    .description("judge the air in a recording, or in the gateway's history")
    .argument('[recording]', "a CO2 logger's CSV export (default: the gateway's history)")
    .option(
      '--standard <name>',
      'en16798, en16798-bedroom, bb101, bb101-mechanical, france or uba',
      'en16798',
    )
    .option('--outdoor-ppm <level>', 'CO2 in outdoor air (default: 420)', numberFrom(300, 1000))
    .option('--config <file>', "a site file, for its timetables (default: the gateway's own, or none)")
    .addOption(new Option('--date-order <order>', 'day or month first').choices(['dmy', 'mdy']))
    .option('--co2-column <name>', 'which column holds CO2, or one for each room with commas between')
    .addOption(json().conflicts(['csv', 'html']))
    .addOption(new Option('--csv', 'print a row for each room').conflicts('html'))
    .option('--html', 'print one page with plots, to save with > report.html')
    .action(async (recording, options) => (await import('./report.ts')).report(recording, options));

  withSelection(program.command('export'))
    .description("print the gateway's history as CSV")
    .action(async (options) => (await import('./export.ts')).exportHistory(options));
}
