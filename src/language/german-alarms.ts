import { byKind, type Catalogue } from './catalogue.ts';

const HELD_BACK = {
  fire: 'Der Feueralarm hält das Fenster an: Verlassen Sie den Raum',
  lock: 'Die Wartungssperre hält das Fenster an: Öffnen Sie die Tür, und entsperren Sie den Raum nach den Arbeiten',
  stop: 'Casement wird beendet: Öffnen Sie die Tür',
  wind: 'Wegen des Windes bleibt das Fenster zu: Öffnen Sie die Tür',
  ice: 'Wegen Eis bleibt das Fenster zu: Öffnen Sie die Tür',
  security:
    'Die Alarmanlage hält das Fenster geschlossen: Schalten Sie sie unscharf, oder öffnen Sie die Tür',
  rain: 'Wegen des Regens bleibt das Fenster ganz oder fast zu: Öffnen Sie die Tür',
  frost: 'Bei Frost wird nur kurz gelüftet: Öffnen Sie die Tür, oder wechseln Sie den Raum',
  'unknown-weather':
    'Der Wettersensor meldet sich nicht, daher öffnet das Fenster nur wenig: Öffnen Sie die Tür, und prüfen Sie den Sensor',
  occupant:
    'Jemand hat das Fenster von Hand eingestellt: Öffnen Sie es weiter, oder stellen Sie auf Automatik zurück',
  bms: 'Die Gebäudeleittechnik hält das Fenster fest: Öffnen Sie die Tür',
  'window-fault':
    'Das Fenster lässt sich nicht ansteuern: Öffnen Sie die Tür, und lassen Sie das Fenster prüfen',
};

const STALE = {
  ...HELD_BACK,
  'fan-fault': 'Der Lüfter lässt sich nicht ansteuern: Öffnen Sie die Tür, und lassen Sie ihn prüfen',
  'air-unit-fault':
    'Das Lüftungsgerät lässt sich nicht ansteuern: Öffnen Sie die Tür, und lassen Sie es prüfen',
  'air-unit-stopped': 'Das Lüftungsgerät steht wegen eines anderen Raums: Öffnen Sie die Tür',
  'no-outputs': 'Hier kann nichts automatisch lüften: Öffnen Sie ein Fenster oder die Tür',
  unused:
    'Außerhalb des Zeitplans wird nicht gelüftet: Öffnen Sie das Fenster, oder tragen Sie diese Zeiten ein',
  manual: 'Das Fenster sollte offen sein: Öffnen Sie es und auch die Tür',
  ineffective: 'Das Fenster bewirkt nichts: Öffnen Sie die Tür, und prüfen Sie, ob es sich bewegt',
  chilled: 'Der Raum ist zu kalt, um mehr zu lüften: Öffnen Sie die Tür, und prüfen Sie die Heizung',
  capacity:
    'Es wird schon so viel wie möglich gelüftet: Öffnen Sie die Tür, oder verteilen Sie die Personen auf andere Räume',
};

const COLD = {
  fire: 'Der Feueralarm hält die Heizung aus: Setzen Sie die Brandmeldezentrale zurück, sobald keine Gefahr besteht',
  'window-open': 'Ein Fenster ist offen: Schließen Sie es',
  occupant: 'Jemand hat das Fenster von Hand geöffnet: Stellen Sie auf Automatik zurück',
  bms: 'Es gilt ein Befehl der Gebäudeleittechnik: Lassen Sie ihn prüfen',
  'no-heating': 'Casement steuert hier keine Heizung: Prüfen Sie die Heizung',
  'heating-fault': 'Die Heizung lässt sich nicht ansteuern: Lassen Sie sie prüfen, und wechseln Sie den Raum',
  ineffective:
    'Die Heizung bewirkt nichts: Prüfen Sie Kessel und Ventil, und sehen Sie nach offenen Fenstern',
  budget: 'Das Wärmebudget reicht der Heizung nicht: Erhöhen Sie es, und sehen Sie nach offenen Fenstern',
  capacity:
    'Die Heizung kommt nicht nach: Prüfen Sie Kessel und Ventil, sehen Sie nach offenen Fenstern, und lüften Sie über die Tür',
};

const BLINDS =
  'Lassen Sie den Sonnenschutz herunter{1, select, true {, und prüfen Sie, ob der Heizkörper kalt ist} other {}}';

const HOT = {
  ...byKind(0, HELD_BACK, (cause) => `${cause}. ${BLINDS}`).messages,
  'heating-fault': 'Die Heizung lässt sich nicht abschalten: Drehen Sie das Ventil von Hand zu',
  'hot-outdoors': `Draußen ist es nicht kühler. ${BLINDS}, oder nutzen Sie einen kühleren Raum`,
  'no-window': `Hier kann kein Fenster kühlen. ${BLINDS}`,
  empty: `Anscheinend ist niemand da, daher öffnet das Fenster nicht weit. ${BLINDS}`,
  capacity: `Das Fenster kühlt nicht genug: Öffnen Sie die Tür. ${BLINDS}`,
};

const NO_OFF_TIMER =
  'bliebe bei einem Ausfall des Gateways an, da Casement am Relais keinen Ausschalttimer setzen kann. Stellen Sie einen am Gerät ein, oder bauen Sie einen Thermostat ein. Geben Sie dem Relais dann "offTimer": false in der Standortdatei.';
const ARCHIVE = 'Der Verlauf lässt sich nicht in den Archivordner {1} schreiben.';
const GRANT =
  'Die systemd-Unit muss es erlauben: Führen Sie "sudo casement install" aus, und starten Sie den Dienst neu.';
const OWN = 'Der Ordner muss dem Benutzer des Dienstes gehören.';
const OLD_CALENDAR =
  'Der Kalender {0} {2, select, true {ist veraltet, und seine letzte gute Kopie wird verwendet} other {ist nicht lesbar, daher gelten seine Termine nicht}}.';

export const alarms: Catalogue['alarms'] = {
  fire: 'Der Feueralarm ist ausgelöst.',
  frost: 'Der Raum ist unter {0, number} °C gefallen. Prüfen Sie die Heizung.',
  'air-stale': byKind(0, STALE, (cause) => `Die Luft ist verbraucht. ${cause}.`),
  'too-cold': byKind(0, COLD, (cause) => `Der Raum ist zu kalt. ${cause}.`),
  'too-hot': byKind(0, HOT, (cause) => `Der Raum ist zu heiß. ${cause}.`),
  'co2-missing': 'Kein Sensor liefert brauchbare CO2-Werte, daher wird nach der Uhr gelüftet.',
  'temperature-missing': 'Kein Sensor liefert eine brauchbare Temperatur, daher wird nur begrenzt geheizt.',
  'weather-unknown': 'Wind oder Regen wird nicht mehr gemeldet, daher ist die Öffnung begrenzt.',
  'window-open': 'Ein Fenster sollte geschlossen sein, ist aber laut Kontakt offen.',
  'window-fault': 'Das Fenster lässt sich nicht ansteuern: {0}',
  'heating-fault': 'Die Heizung lässt sich nicht ansteuern: {0}',
  'fan-fault': 'Der Lüfter lässt sich nicht ansteuern: {0}',
  'shade-fault': 'Der Sonnenschutz lässt sich nicht ansteuern und ist bei Wind womöglich unten: {0}',
  'air-unit-fault': 'Das Lüftungsgerät {0} lässt sich nicht ansteuern: {1}',
  'air-unit-stopped':
    'Das Lüftungsgerät {0} steht, weil für Raum {1} eine Wartungssperre oder Feueralarm gilt.',
  'indicator-fault': 'Die Anzeigeleuchte lässt sich nicht ansteuern: {0}',
  'boiler-fault': 'Der Kessel lässt sich nicht ansteuern: {0}',
  'no-off-timer': byKind(0, {
    heating: `Die Heizung ${NO_OFF_TIMER}`,
    boiler: `Der Kessel ${NO_OFF_TIMER}`,
  }),
  'storage-fault': 'Der Verlauf lässt sich nicht speichern: {0}',
  'battery-low': byKind(0, {
    valve: 'Die Batterie des Heizkörperventils ist schwach. Wechseln Sie sie diese Woche.',
    window: 'Der Akku eines Fensterantriebs ist schwach. Laden oder wechseln Sie ihn diese Woche.',
    shade: 'Der Akku des Sonnenschutzes ist schwach. Laden oder wechseln Sie ihn diese Woche.',
    sensor: 'Die Batterie von Sensor {1} ist schwach. Wechseln Sie sie diese Woche.',
  }),
  'heat-budget':
    'Kein Koordinator teilt Wärme zu, daher bleibt dieses Gateway bei seinem eigenen Anteil am Budget.',
  'history-at-risk': byKind(0, {
    'disk-filling':
      'Der Speicher wird knapp. Schaffen Sie Platz, oder senken Sie history.keepDays, sonst werden die ältesten Stunden gelöscht.',
    'disk-full': 'Der Speicher ist voll, daher ersetzt neuer Verlauf den ältesten. Schaffen Sie Platz.',
    'backup-no-room':
      'Für die geplante Sicherung fehlt der Platz. Schaffen Sie Platz, oder geben Sie einen Archivordner auf einem anderen Laufwerk an.',
    'backup-failed':
      'Die geplante Sicherung ist fehlgeschlagen und wird stündlich neu versucht. Die Ursache steht im Protokoll.',
    'archive-failed': ARCHIVE,
    'archive-hidden': `${ARCHIVE} Die systemd-Unit verbirgt {2}: Wählen Sie einen anderen Ort.`,
    'archive-read-only': `${ARCHIVE} ${GRANT}`,
    'archive-denied': `${ARCHIVE} ${OWN}`,
    'archive-missing': `${ARCHIVE} ${OWN} ${GRANT}`,
  }),
  'duplicate-gateway':
    'Ein anderes Gateway am Broker heißt ebenfalls {0}. Beide verdrängen sich gegenseitig, und Messwerte und Befehle gehen verloren. Geben Sie jedem in seiner Standortdatei ein eigenes "gateway", und starten Sie es neu.',
  'forecast-unavailable': byKind(
    0,
    {
      unreachable: 'Der Anbieter ist nicht erreichbar: Prüfen Sie die Internetverbindung des Gateways.',
      refused:
        'Der Anbieter lehnt ab: Prüfen Sie "forecast" in der Standortdatei samt Schlüssel oder Kontakt.',
      unusable: 'Die Daten ergeben keinen Sinn: Prüfen Sie ihre Quelle und das Datum des Gateways.',
      silent: 'Es ist keine angekommen: Prüfen Sie ihre Quelle und das Datum des Gateways.',
      doubted:
        'Sie weicht stark vom Außenthermometer ab: Prüfen Sie "location" und ob das Thermometer im Schatten hängt.',
    },
    (trouble) =>
      `Seit Stunden gibt es keine brauchbare Wettervorhersage. Die Regelung läuft weiter. ${trouble}`,
  ),
  'calendar-stale': byKind(1, {
    unreachable: `${OLD_CALENDAR} Sein Server ist nicht erreichbar: Prüfen Sie die Internetverbindung des Gateways.`,
    refused: `${OLD_CALENDAR} Sein Server lehnt ab: Veröffentlichen Sie den Kalender neu, und tragen Sie die neue Adresse ein.`,
    unreadable: `${OLD_CALENDAR} Seine Datei lässt sich nicht öffnen: Legen Sie sie zurück, oder laden Sie sie neu hoch.`,
    unusable: `${OLD_CALENDAR} Was ankommt, ist kein brauchbarer Kalender: "casement doctor" nennt den Grund.`,
    partial:
      'Der Kalender {0} enthält einen unlesbaren Termin. Korrigieren Sie ihn dort, wo der Kalender gepflegt wird: "casement doctor" nennt ihn.',
  }),
  'alerts-failing': byKind(
    1,
    {
      unreachable:
        'Sein Server ist ausgefallen oder nicht erreichbar. Prüfen Sie die Adresse und das Netzwerk des Gateways.',
      refused: 'Sein Server lehnt ab. Prüfen Sie Adresse und Zugangsdaten, und senden Sie dann einen Test.',
      untrusted:
        'Es kommt keine sichere Verbindung zustande. Prüfen Sie den Port, "caFile" und das Datum des Gateways.',
      recipient:
        'Sein Server lehnt einen Empfänger ab. Korrigieren Sie "to", und senden Sie dann einen Test.',
    },
    (trouble) => `Der Meldeweg {0} funktioniert nicht. ${trouble}`,
  ),
  'site-file-broken': byKind(
    1,
    { reload: 'reload', restart: 'restart' },
    (remedy) =>
      `Die Standortdatei ist unbrauchbar, daher gilt ihre letzte gute Kopie. Korrigieren Sie sie, und führen Sie "sudo systemctl ${remedy} casement" aus. {0}`,
  ),
  'bms-overruled':
    'Ein Befehl der Gebäudeleittechnik verhinderte gute Luft und Behaglichkeit, daher befolgt Casement ihn nicht mehr. Lassen Sie den Befehl ändern oder aufheben.',
  'window-ineffective':
    'Das Fenster soll öffnen, aber CO2 bleibt viel zu hoch. Prüfen Sie, ob es sich bewegt; wenn ja, ist der Raum zu voll.',
  'heating-ineffective':
    'Die Heizung läuft seit Stunden, und der Raum wird nicht wärmer. Prüfen Sie Kessel und Ventil, und sehen Sie nach offenen Fenstern.',
  'heat-escaping':
    'Der leere Raum braucht viel mehr Wärme als sonst. Sehen Sie nach, ob ein Fenster klemmt oder offen steht, und prüfen Sie den Kessel.',
  'airflow-short':
    'Der Raum kann nicht unter {0, number} ppm bleiben: Es fehlen etwa {1, number} m³/h. Er braucht eine größere Öffnung, einen Lüfter oder weniger Personen.',
  'outdoor-air-bad':
    'Die Luft ist drinnen wie draußen schlecht. Nutzen Sie einen Luftfilter, oder weichen Sie in andere Räume aus.',
  'sensor-silent': byKind(1, {
    power: 'Sensor {0} liefert keinen brauchbaren Wert: Prüfen Sie Strom und Verbindung.',
    battery: 'Sensor {0} liefert keinen brauchbaren Wert: Prüfen Sie die Batterie.',
    fault: 'Sensor {0} liefert keinen brauchbaren Wert: {2}.',
    partial: 'Bei Sensor {0} fehlt ein Messwert: {2}.',
  }),
  'sensor-frozen': byKind(1, {
    temperature:
      'Sensor {0} meldet eine Temperatur, die weder Heizen noch Lüften ändert, und wird daher nicht verwendet. Starten Sie ihn neu, oder ersetzen Sie ihn.',
    co2: 'Sensor {0} meldet seit Stunden denselben CO2-Wert und wird daher nicht verwendet. Starten Sie ihn neu, oder ersetzen Sie ihn; ist der Raum geschlossen, tragen Sie Ferien ein.',
    deaf: 'Sensor {0} meldet CO2-Werte, die der Luft nicht mehr folgen, und wird daher nicht verwendet. Hauchen Sie ihn an; steigt der Wert nicht, ersetzen Sie ihn.',
    nobody:
      'Sensor {0} hat eine Woche lang zu den Belegungszeiten niemanden erkannt. Ist der Raum geschlossen, tragen Sie Ferien ein; sonst öffnen Sie ein Fenster, und ersetzen Sie den Sensor.',
    idle: 'Sensor {0} meldet seit einem Tag denselben CO2-Wert. Ist der Raum nicht leer, öffnen Sie ein Fenster, und starten Sie den Sensor neu oder ersetzen Sie ihn.',
  }),
  'sensor-implausible': byKind(1, {
    hot: 'Sensor {0} meldet eine unmögliche Raumtemperatur und wird daher nicht verwendet. Falls er °F sendet, setzen Sie "temperatureUnit" auf "F".',
    cold: 'Sensor {0} meldet eine unmögliche Raumtemperatur und wird daher nicht verwendet. Prüfen Sie Fühler und Verkabelung.',
    co2: 'Sensor {0} meldet CO2-Werte, die auch stundenlanges Lüften nicht senkt, und wird daher nicht verwendet. Prüfen Sie, ob das Fenster öffnet, und kalibrieren oder ersetzen Sie dann den Sensor.',
  }),
  'sensor-drifting':
    'Sensor {0} zeigte letzte Woche als Tiefstwert {1, number} ppm, Außenluft hat 420. Kalibrieren Sie ihn.',
  'sensors-disagree': byKind(1, {
    outlier:
      'Sensor {0} weicht in der Temperatur stark von den anderen im Raum ab und wird daher nicht verwendet. Prüfen oder ersetzen Sie ihn.',
    co2: 'Sensor {0} misst ständig viel mehr CO2 als {2}. Prüfen Sie, wo beide hängen, und kalibrieren Sie sie dann.',
    temperature:
      'Sensor {0} misst ständig eine viel höhere Temperatur als {2}. Prüfen Sie, wo beide hängen, und kalibrieren Sie sie dann.',
  }),
};
