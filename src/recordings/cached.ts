const MAX_CACHED = 4096;

/** Remembers recent answers, for work that is too slow to do for every row and the same for many. */
export function cached<Key, Value extends object | number | string | boolean>(
  compute: (key: Key) => Value,
  mostKept = MAX_CACHED,
): (key: Key) => Value {
  const answers = new Map<Key, Value>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) {
      if (answers.size >= mostKept) answers.clear();
      answer = compute(key);
      answers.set(key, answer);
    }
    return answer;
  };
}
