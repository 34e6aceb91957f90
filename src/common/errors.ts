/** A fault in what the user gave us. Commands print its message alone and exit with 2. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's name for an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** npm drops an optional package without a word when its build fails, so this is the first the user hears. */
export function missingPackage(name: string, cause: unknown): Error {
  const [reason] = messageOf(cause).split('\n');
  return new Error(
    `The optional package "${name}" is missing, or was built for another version of Node (${reason}). ` +
      'Run "sudo apt install build-essential python3", then install Casement again.',
    { cause },
  );
}
