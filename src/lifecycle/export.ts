import { CREATED, type Net } from './net.ts';

interface Edge {
  source: string;
  target: string;
  weight: number;
}

/** Nodes are numbered, so that a name is only ever a label. */
function edgesOf(net: Net): Edge[] {
  return net.transitions.flatMap(({ inputs, outputs }, index) => [
    ...inputs.map(({ place, weight }) => ({ source: `p${place}`, target: `t${index}`, weight })),
    ...outputs.map(({ place, weight }) => ({ source: `t${index}`, target: `p${place}`, weight })),
  ]);
}

/** Writes the net in Graphviz's DOT language. */
export function toDot(net: Net): string {
  // Graphviz reads entities even in a quoted label.
  const quote = (name: string): string => `"${name.replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')}"`;
  const lines = [
    `rankdir=LR; label=${quote(net.name)}`,
    ...net.places.map((name, index) => `p${index} [label=${quote(name)}]`),
    ...net.transitions.map(({ name }, index) => `t${index} [shape=box, label=${quote(name)}]`),
    ...edgesOf(net).map(({ source, target, weight }) => {
      return `${source} -> ${target}${weight > 1 ? ` [label=${weight}]` : ''}`;
    }),
    ...net.transitions.flatMap(({ starts }, index) => {
      if (starts === undefined) return [];
      return [`s${index} [style=dashed, label=${quote(starts)}]`, `t${index} -> s${index} [style=dashed]`];
    }),
  ];
  return ['digraph {', ...lines.map((line) => `  ${line};`), '}'].join('\n');
}

/** Writes a place/transition net of ISO/IEC 15909-2, which has no word for composition. */
export function toPnml(net: Net): string {
  const label = (tag: string, value: string | number): string => {
    const text = String(value).replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
    return `<${tag}><text>${text}</text></${tag}>`;
  };
  const nodes = [
    ...net.places.map((name, index) => {
      const marking = name === CREATED ? label('initialMarking', 1) : '';
      return `<place id="p${index}">${label('name', name)}${marking}</place>`;
    }),
    ...net.transitions.map(
      ({ name }, index) => `<transition id="t${index}">${label('name', name)}</transition>`,
    ),
    ...edgesOf(net).map(({ source, target, weight }, index) => {
      return `<arc id="a${index}" source="${source}" target="${target}">${label('inscription', weight)}</arc>`;
    }),
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">',
    '  <net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">',
    `    ${label('name', net.name)}`,
    '    <page id="page">',
    ...nodes.map((node) => `      ${node}`),
    '    </page>',
    '  </net>',
    '</pnml>',
  ].join('\n');
}
