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
    .description("judge the air in recordings, or in the gateway's history")
    .argument(
      '[recordings...]',
      "loggers' CSV or .xlsx files, or folders of them (default: the gateway's history)",
    )
    .option(
      '--standard <name>',
      'en16798, en16798-bedroom, bb101, bb101-mechanical, france or uba',
      'en16798',
    )
    .option('--outdoor-ppm <level>', 'CO2 in outdoor air (default: 420)', numberFrom(300, 1000))
    .option(
      '--running-mean <celsius>',
      "the recent outdoor mean, for TM52's limit (default: 16)",
      numberFrom(10, 30),
    )
    .option('--config <file>', "a site file, for its timetables (default: the gateway's own, or none)")
    .addOption(new Option('--date-order <order>', 'day, month or year first').choices(['dmy', 'mdy', 'ymd']))
    .option('--co2-column <name>', 'which column holds CO2, or one for each room with commas between')
    .addOption(json().conflicts(['csv', 'html']))
    .addOption(new Option('--csv', 'print a row for each room').conflicts('html'))
    .option('--html', 'print one page with plots, to save with > report.html')
    .action(async (recordings, options) => (await import('./report.ts')).report(recordings, options));

  withSelection(program.command('export'))
    .description("print the gateway's history as CSV")
    .action(async (options) => (await import('./export.ts')).exportHistory(options));
}
