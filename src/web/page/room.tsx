import type { VNode } from 'preact';
import { SECOND_MS } from '../../time/clock.ts';
import type { DetailsAnswer } from '../answers.ts';
import { pathOf } from './client.ts';
import { Controls } from './controls.tsx';
import { History } from './history.tsx';
import { usePoll } from './poll.ts';
import { Facts, RoomNow, type RoomProps } from './room-parts.tsx';
import { linkTo } from './route.ts';
import { t } from './translate.ts';
import { Badges, verdictsOf } from './verdicts.tsx';
import { amount } from './words.ts';

const DETAILS_MS = 15 * SECOND_MS;

const PER_HOUR = t('perHour');
const LEARNED: [key: keyof DetailsAnswer['learned'], name: string, unit: string, decimals: number][] = [
  ['windowAirChangesPerHour', t('learnedWindow'), PER_HOUR, 1],
  ['leakAirChangesPerHour', t('learnedLeak'), PER_HOUR, 2],
  ['co2LitresPerHour', t('learnedCo2'), 'l/h', 0],
  ['heatingKw', t('learnedHeating'), 'kW', 1],
  ['windwardAirChangesPerHour', t('learnedWindward'), PER_HOUR, 1],
  ['leewardAirChangesPerHour', t('learnedLeeward'), PER_HOUR, 1],
  ['fanM3PerHour', t('learnedFan'), 'm³/h', 0],
  ['solarApertureM2', t('learnedGlass'), 'm²', 1],
  ['warmUpMinutes', t('learnedWarmUp'), 'min', 0],
];

export function RoomView({ room, site, onChange }: RoomProps & { onChange(): void }): VNode {
  const hasOutputs = (room.window ?? room.fan ?? room.heating ?? room.shade ?? null) !== null;
  return (
    <>
      <div class="title">
        <h1>{room.label}</h1>
        <a href={linkTo('display', room.name)}>{t('wallDisplay')}</a>
      </div>
      <div class="pair">
        <section class="card">
          <div class="title">
            <h2>{t('now')}</h2>
            <Badges kinds={verdictsOf(room)} />
          </div>
          <RoomNow room={room} site={site} />
        </section>
        {hasOutputs && <Controls room={room} site={site} onChange={onChange} />}
      </div>
      <History room={room} site={site} />
      {!room.stale && <Details name={room.name} />}
    </>
  );
}

function Details({ name }: { name: string }): VNode | null {
  const { answer, failure } = usePoll<DetailsAnswer>(pathOf('details', { room: name }), DETAILS_MS);
  if (!answer || failure) return null;
  const { learned, guesses, sensors } = answer;
  const factsOf = (areGuesses: boolean): [string, string][] =>
    LEARNED.flatMap(([key, name, unit, decimals]) =>
      learned[key] !== null && guesses.includes(key) === areGuesses
        ? [[name, amount(learned[key], unit, decimals)]]
        : [],
    );
  const [known, guessed] = [factsOf(false), factsOf(true)];
  return (
    <div class="pair">
      <section class="card">
        <h2>{t('learnedTitle')}</h2>
        {known.length === 0 ? <p>{t('nothingLearned')}</p> : <Facts kind="rows" facts={known} />}
        {guessed.length > 0 && (
          <details>
            <summary>{t('guesses')}</summary>
            <Facts kind="rows" facts={guessed} />
          </details>
        )}
      </section>
      <section class="card">
        <h2>{t('sensors')}</h2>
        <Facts
          kind="rows"
          facts={Object.entries(sensors).map(([sensor, { fault, ageSeconds }]) => [
            sensor,
            fault ??
              (ageSeconds === null ? t('notHeardYet') : t('heardAgo', { age: amount(ageSeconds, 's') })),
          ])}
        />
      </section>
    </div>
  );
}
