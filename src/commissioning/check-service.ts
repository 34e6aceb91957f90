import { checkPackage } from './check-access.ts';
import { type Examination, UNIT } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

const UNITS = '/etc/systemd/system';

export function checkUnit(examination: Examination): Finding[] {
  const { machine, isForUnit } = examination;
  if (!isForUnit) return [];
  if (!machine.stat(`${UNITS}/${UNIT}`))
    return [failure('unit', 'It is not installed.', 'Run "sudo casement install".')];
  const isEnabled = machine.list(`${UNITS}/multi-user.target.wants`).includes(UNIT);
  return [
    isEnabled
      ? ok('unit', 'It is installed, and starts at each boot.')
      : failure('unit', 'It does not start at boot.', 'Run "sudo systemctl enable casement".'),
    // The service tells systemd through it that it is alive.
    checkPackage(examination, 'koffi'),
  ];
}

export function checkService({ service, dataFolder, isForUnit }: Examination): Finding[] {
  if (service.is === 'unreachable')
    return [
      failure('service', service.reason, 'Use sudo and the right --data, or read "journalctl -u casement".'),
    ];
  if (service.is === 'stopped') {
    const start = isForUnit ? 'sudo systemctl start casement' : 'casement run';
    const fix = `When it is safe for the windows to move, start it with "${start}".`;
    return [(isForUnit ? failure : warning)('service', `None is running on ${dataFolder}.`, fix)];
  }
  const rooms = Object.entries(service.status.rooms).flatMap(([name, { locked, alarms }]) => [
    ...(locked
      ? [
          warning(
            `room ${name}`,
            'It is locked for service, and so is not aired.',
            'Unlock it when you have finished.',
          ),
        ]
      : []),
    ...alarms
      .filter(({ code }) => !/^(sensor|storage)-/.test(code))
      .map(({ code, message }) =>
        warning(`room ${name}`, message, `Look up the alarm "${code}" in the manual.`),
      ),
  ]);
  return [ok('service', 'It is running.'), ...rooms];
}
