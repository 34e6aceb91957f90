/** A calendar of events, each given as its lines. An entry that starts with BEGIN goes in as it is. */
export function ics(...events) {
  const blocks = events.map((lines, index) => {
    if (lines[0].startsWith('BEGIN')) return lines;
    const uid = lines.some((line) => line.startsWith('UID')) ? [] : [`UID:event-${index}`];
    return ['BEGIN:VEVENT', ...uid, ...lines, 'END:VEVENT'];
  });
  return `${['BEGIN:VCALENDAR', 'VERSION:2.0', ...blocks.flat(), 'END:VCALENDAR'].join('\r\n')}\r\n`;
}

/** A zone as Outlook defines it, with the rules of central Europe. */
export function outlookZone(name, standard = '+0100', summer = '+0200') {
  const change = (kind, time, from, to, month) => [
    `BEGIN:${kind}`,
    `DTSTART:16010101T${time}`,
    `TZOFFSETFROM:${from}`,
    `TZOFFSETTO:${to}`,
    `RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=${month}`,
    `END:${kind}`,
  ];
  return [
    'BEGIN:VTIMEZONE',
    `TZID:${name}`,
    ...change('STANDARD', '030000', summer, standard, 10),
    ...change('DAYLIGHT', '020000', standard, summer, 3),
    'END:VTIMEZONE',
  ];
}
