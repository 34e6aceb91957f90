import * as v from 'valibot';

/** Makes a `checkCollated` for a gathered list of `[gateway, result]`, in which no gateway may speak for another. */
export function namedResults<Result>(
  result: v.GenericSchema<unknown, Result>,
): (given: unknown, gateways: string[]) => [string, Result][] {
  const schema = v.array(v.tuple([v.string(), result]));
  return (given, gateways) => {
    const results = v.parse(schema, given, { abortEarly: true });
    if (results.length === gateways.length && results.every(([name], index) => name === gateways[index]))
      return results;
    throw new Error('It does not hold one result for each gateway.');
  };
}
