#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { writeLogLine } from '../service/systemd-journal.ts';
import { program } from './program.ts';

// A reader that has gone, such as `head`, wants no more. A lost log must not stop the service.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  writeLogLine('error', messageOf(error));
  // The exit is forced once the message is out, as a failed command may have left a socket or a thread open.
  process.stderr.write('', () => process.exit(error instanceof InputError ? 2 : 1));
}
