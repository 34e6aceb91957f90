function forget(): void {}

/** Returns a function that starts each piece of work once the one before has settled, either way. */
export function oneAtATime(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    // Or the last result would stay in memory until the next turn.
    last = result.then(forget, forget);
    return result;
  };
}
