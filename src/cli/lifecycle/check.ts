import { READING, readModel } from '../../automation/plan.ts';
import { segmentModel } from '../../history/segment-net.ts';
import { after, analyse } from '../../lifecycle/analysis.ts';
import { toDot, toPnml } from '../../lifecycle/export.ts';
import { Net } from '../../lifecycle/net.ts';
import { printJson } from '../terminal.ts';

/** A site's segment net has a replica for each destination, and by default there is one. */
const BUILT_IN = [READING, segmentModel(1)];

function netNamed(nameOrFile: string): Net {
  return new Net(BUILT_IN.find(({ name }) => name === nameOrFile) ?? readModel(nameOrFile));
}

/** Exits with 2 if the model has a flaw. */
export function check(model: string, options: { json?: boolean }): void {
  const net = netNamed(model);
  const { markings, bound, flaws } = analyse(net);
  const isSound = flaws.length === 0;
  if (!isSound) process.exitCode = 2;
  if (options.json) {
    printJson({ name: net.name, isSound, markings, bound: bound ?? null, flaws });
    return;
  }
  console.log(`${net.name} is ${isSound ? 'sound' : 'unsound'}, over ${markings} markings.`);
  if (bound) console.log(`  Bounded: at most ${bound.tokens} token(s), as ${after(bound.witness)}.`);
  if (isSound) console.log('  No dead transition and no deadlock: an item can always end.');
  for (const { message } of flaws) console.log(`  Flaw: ${message}.`);
}

export function exportNet(model: string, { format }: { format: 'dot' | 'pnml' }): void {
  console.log((format === 'dot' ? toDot : toPnml)(netNamed(model)));
}
