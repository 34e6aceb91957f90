import { messageOf } from './errors.ts';

/** npm drops an optional package without a word when its build fails, so this is the first the user hears. */
export function missingPackage(name: string, cause: unknown): Error {
  const [reason] = messageOf(cause).split('\n');
  return new Error(
    `The optional package "${name}" is missing, or was built for another version of Node (${reason}). ` +
      'Run "sudo apt install build-essential python3", then install Casement again.',
    { cause },
  );
}
