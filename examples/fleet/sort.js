// A distributed sort. Each gateway sorts a share of the numbers, and each parent merges its children's lists.
//
//   casement fleet run examples/fleet/sort.js 5 3 8 1 9 2 --sign-with fleet.key

const MOST_ROUNDS = 3;

/** @type {import('casement/fleet').Tool<number[], number[], number[], number[]>} */
export default {
  checkArguments(words) {
    const numbers = words.map(Number);
    if (numbers.length === 0 || numbers.some(Number.isNaN)) throw new Error('Give some numbers to sort.');
    return numbers;
  },

  distributeToTree: (_last, { args }) => args,

  // Every gateway gets an equal share, so a child gets one for itself and one for each of its descendants.
  distributeOnTree(numbers, descendants) {
    const shares = [1, ...descendants.map((count) => count + 1)];
    const perShare = numbers.length / shares.reduce((sum, share) => sum + share);
    let given = 0;
    return shares.map((share) => {
      const from = Math.round(given * perShare);
      given += share;
      return numbers.slice(from, Math.round(given * perShare));
    });
  },

  onTree: (numbers) => numbers.sort((a, b) => a - b),

  collateOnTree: (lists) => lists.map((list) => list ?? []).reduce(merge),

  // A gateway that dies takes its share with it. By the next round it is offline, and is given none.
  stopLoop(sorted, { args, number, missing }) {
    if (sorted.length === args.length) return true;
    if (number < MOST_ROUNDS) return false;
    throw new Error(missing.map(({ gateway, reason }) => `${gateway}: ${reason}`).join('\n'));
  },
};

function merge(left, right) {
  const merged = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) merged.push(left[l] <= right[r] ? left[l++] : right[r++]);
  return merged.concat(left.slice(l), right.slice(r));
}
