import type { VNode } from 'preact';
import { SECOND_MS } from '../../time/clock.ts';
import type { DetailsAnswer } from '../answers.ts';
import { pathOf } from './client.ts';
import { Controls } from './controls.tsx';
import { History } from './history.tsx';
import { usePoll } from './poll.ts';
import { AirBadge, Facts, RoomNow, type RoomProps } from './room-parts.tsx';
import { linkTo } from './route.ts';
import { amount } from './words.ts';

const DETAILS_MS = 15 * SECOND_MS;

export function RoomView({ room, site, onChange }: RoomProps & { onChange(): void }): VNode {
  const hasOutputs = (room.window ?? room.fan ?? room.heating ?? room.shade ?? null) !== null;
  return (
    <>
      <div class="title">
        <h1>{room.name}</h1>
        <a href={linkTo('display', room.name)}>Classroom display</a>
      </div>
      <div class="pair">
        <section class="card">
          <div class="title">
            <h2>Now</h2>
            <AirBadge room={room} />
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
  const { learned, sensors } = answer;
  const known = (value: number | null, unit: string, decimals = 0): string | false =>
    value !== null && amount(value, unit, decimals);
  return (
    <div class="pair">
      <section class="card">
        <h2>What the room has learned</h2>
        <Facts
          kind="rows"
          facts={[
            ['Air changes, window wide open', known(learned.windowAirChangesPerHour, 'an\u00a0hour', 1)],
            ['Air changes, window shut', known(learned.leakAirChangesPerHour, 'an\u00a0hour', 2)],
            ['CO₂ that its people breathe out', known(learned.co2LitresPerHour, 'l/h')],
            ['Power of the heating', known(learned.heatingKw, 'kW', 1)],
            ['Air changes, wind at the window', known(learned.windwardAirChangesPerHour, 'an\u00a0hour', 1)],
            ['Air changes, wind from behind', known(learned.leewardAirChangesPerHour, 'an\u00a0hour', 1)],
            ['Air that the fan really delivers', known(learned.fanM3PerHour, 'm³/h')],
            ['Glass that lets all the sun in', known(learned.solarApertureM2, 'm²', 1)],
            ['Time to warm up', known(learned.warmUpMinutes, 'min')],
          ]}
        />
      </section>
      <section class="card">
        <h2>Sensors</h2>
        <Facts
          kind="rows"
          facts={Object.entries(sensors).map(([sensor, { fault, ageSeconds }]) => [
            sensor,
            fault ?? (ageSeconds === null ? 'Not heard yet' : `Heard ${amount(ageSeconds, 's')} ago`),
          ])}
        />
      </section>
    </div>
  );
}
