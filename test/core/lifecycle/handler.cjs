// Does what its item's name says, or else counts on the token.
const { spawn } = require('node:child_process');
const { writeFileSync } = require('node:fs');
const { getPriority } = require('node:os');

const say = (answer) => console.log(JSON.stringify(answer));

require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const question = JSON.parse(line);
    const { id, item, inputs } = question;
    const count = (inputs[0].tags.count ?? 0) + 1;
    const deeds = {
      crash() {
        console.error('no such sensor');
        process.exit(3);
      },
      hang: () => writeFileSync('child', `${spawn('sleep', ['30']).pid}`),
      chat: () => console.log('hello'),
      flood: () => process.stdout.write('x'.repeat(40_000)),
      moan: () => process.stderr.write('x'.repeat(40_000)),
      stray: () => say({ id: 'other' }),
      typo: () => say({ id, tag: {} }),
      bloat: () => say({ id, tags: { big: 'x'.repeat(20_000) } }),
      look: () =>
        say({
          id,
          result: {
            env: process.env,
            args: process.argv.slice(2),
            folder: process.cwd(),
            nice: getPriority(),
          },
        }),
      echo: () => say({ id, result: question }),
    };
    if (process.env.STALL) return;
    if (deeds[item]) deeds[item]();
    else say({ id, result: count, tags: { count } });
  });
