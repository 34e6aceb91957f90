import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Net, toDot, toPnml } from '../../src/lifecycle/index.ts';

const [place, transition, other] = ['a"]; b -> c; \\N \\', '</text>&amp; <é> ]]>', 'node'];
const net = new Net({
  name: '"&"',
  places: [place],
  transitions: {
    [transition]: { from: 'Created', to: { [place]: 2 }, starts: other },
    end: { from: { [place]: 2 }, to: 'Terminated' },
  },
});

test('Graphviz draws each name as it was written', () => {
  const { objects, edges } = JSON.parse(
    execFileSync('dot', ['-Tjson'], { input: toDot(net), encoding: 'utf8' }),
  );
  const drawn = ({ _ldraw_: strokes }) => strokes?.find(({ op }) => op === 'T').text;
  expect(objects.map(drawn)).toEqual(['Created', 'Terminated', place, transition, 'end', other]);
  expect(edges.map(drawn).filter(Boolean)).toEqual(['2', '2']);
  expect(edges).toHaveLength(5);
});

test('PNML is well formed, and holds the names, weights and first marking', () => {
  const read = (path) => {
    const xpath = `string(${path.replace(/~(\w+)/g, '*[local-name()="$1"]')})`;
    return execFileSync('xmllint', ['--xpath', xpath, '-'], {
      input: toPnml(net),
      encoding: 'utf8',
    }).trimEnd();
  };
  expect(read('//~place[~initialMarking=1]/~name')).toBe('Created');
  expect(read('//~transition[1]/~name')).toBe(transition);
  expect(read('//~place[@id=//~arc[@source=//~transition[1]/@id][~inscription=2]/@target]/~name')).toBe(
    place,
  );
  expect(read('count(//~arc)')).toBe('4');
});
