import { roundTo } from '../../common/numbers.ts';
import { type RoomStatus, statusTool } from '../../fleet/tools/status.ts';
import { counted } from '../../reports/words.ts';
import { roomCells } from '../describe-sample.ts';
import { printJson, table } from '../terminal.ts';
import { checkAnswered, type FleetOptions, onFleet, printListing } from './client.ts';

export async function fleetStatus(options: FleetOptions & { worst?: number }): Promise<void> {
  const args = { worst: options.worst };
  const { result, answered, missing } = await onFleet(options, (client, tree) =>
    client.run(statusTool, { ...tree, name: 'status', args }).then(checkAnswered),
  );
  const { sums, rooms } = result;
  const meanOf = (sum: number, count: number): number | null => (count > 0 ? roundTo(sum / count, 10) : null);
  const total = {
    gateways: answered.length,
    rooms: sums.rooms,
    roomsInAlarm: sums.inAlarm,
    roomsOpen: sums.open,
    roomsHeating: sums.heating,
    meanCo2: meanOf(sums.sumPpm, sums.withCo2),
    meanTemperature: meanOf(sums.sumC, sums.withTemperature),
  };
  if (options.json) return printJson({ total, rooms, missing });
  const heading = ['Room', 'ppm', '°C', 'Window', 'Heat', 'Mode', 'Alarms'];
  printListing(table([heading, ...rooms.map(rowOf)], true), sums.rooms, missing, [
    `${counted(sums.rooms, 'room')} on ${counted(answered.length, 'gateway')}: ${sums.inAlarm} in alarm, ${sums.open} open, ${sums.heating} heating.`,
    `The means are ${total.meanCo2 ?? '-'} ppm and ${total.meanTemperature ?? '-'} °C.`,
  ]);
}

function rowOf(status: RoomStatus): string[] {
  const { gateway, room, window, heating, mode, alarms } = status;
  return [`${gateway}/${room}`, ...roomCells(status, window, heating), mode, alarms.join(', ')];
}
