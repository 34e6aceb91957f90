import { byKind, type Catalogue } from './catalogue.ts';
import { alarms } from './german-alarms.ts';
import { grammar, reasons } from './german-reasons.ts';

const DEVICE = 'Prüfen Sie Strom und Verkabelung oder Funkverbindung.';

const advice: Catalogue['advice'] = {
  fire: 'Befolgen Sie die Brandschutzordnung, und prüfen Sie die Brandmeldezentrale.',
  'co2-missing': 'Prüfen Sie die Sensoren des Raums.',
  'temperature-missing': 'Prüfen Sie die Sensoren und ob der Raum warm genug ist.',
  'weather-unknown': 'Prüfen Sie den Wettersensor.',
  'window-open': 'Gehen Sie hin, und schließen Sie es.',
  'window-fault': `${DEVICE} Sehen Sie nach, ob es offen steht.`,
  'heating-fault': DEVICE,
  'fan-fault': DEVICE,
  'shade-fault': DEVICE,
  'air-unit-fault': DEVICE,
  'indicator-fault': DEVICE,
  'boiler-fault': DEVICE,
  'air-unit-stopped': 'Lüften Sie die Räume so lange von Hand.',
  'storage-fault': 'Lassen Sie die Speicherkarte des Gateways und ihren freien Platz prüfen.',
  'heat-budget': 'Prüfen Sie, ob der Koordinator läuft.',
};

const alerts: Catalogue['alerts'] = {
  allRooms: 'Alle Räume',
  roomCount: '{0, plural, one {# Raum} other {# Räume}}',
  moreRooms: '{0} und {1, plural, one {# weiterer} other {# weitere}}',
  fireTitle: 'FEUERALARM: {0} ({1})',
  raisedTitle: 'Alarm: {0} ({1})',
  clearedTitle: 'Entwarnung: {0} ({1})',
  testTitle: 'Test ({0})',
  summaryTitle: 'Die Alarme der Woche ({0})',
  raised: '{0}: {1} Beginn: {2}.',
  cleared: '{0}: Dieser Alarm begann am {2} und endete am {3}. Er lautete: „{1}“',
  leftOut: 'Auf der Webseite stehen noch {0, number} mehr.',
  test: 'Dies ist ein Test. Meldungen von Casement erreichen Sie hier, und es ist nichts zu tun.',
  summary:
    'In den letzten sieben Tagen gab es {0, plural, =0 {keinen neuen Alarm} one {# neuen Alarm} other {# neue Alarme}}. Noch aktiv: {1, plural, =0 {keiner} other {#}}.',
  stillOn: 'Noch aktiv. {0}: {1}',
  past: 'Beendet, {2, number}-mal. {0}: „{1}“',
};

const preferences: Catalogue['preferences'] = {
  warmer: 'Der Raum bleibt {0, number} °C wärmer, weil das oft gewünscht wurde.',
  cooler: 'Der Raum bleibt {0, number} °C kühler, weil das oft gewünscht wurde.',
  airier: 'Der Raum wird bei Kälte mehr gelüftet, weil das oft gewünscht wurde.',
  gentler: 'Der Raum meidet kalte Zugluft stärker, weil das oft gewünscht wurde.',
};

const refusals: Catalogue['refusals'] = {
  fire: byKind(1, {
    window: 'Der Feueralarm ist ausgelöst, daher darf in Raum {0} kein Fenster bewegt werden.',
    shade: 'Der Feueralarm ist ausgelöst, daher darf in Raum {0} kein Sonnenschutz bewegt werden.',
    fan: 'Der Feueralarm ist ausgelöst, daher darf in Raum {0} kein Lüfter laufen.',
  }),
  locked: byKind(1, {
    window: 'Raum {0} ist zur Wartung gesperrt, daher dürfen die Fenster nicht bewegt werden.',
    shade: 'Raum {0} ist zur Wartung gesperrt, daher darf der Sonnenschutz nicht bewegt werden.',
    fan: 'Raum {0} ist zur Wartung gesperrt, daher darf der Lüfter nicht laufen.',
  }),
  noRoom: 'Es gibt keinen Raum namens {0}.',
  wrongPassword: 'Das Passwort ist falsch.',
  tooManyGuesses: 'Zu viele falsche Passwörter. Versuchen Sie es in zehn Minuten wieder.',
  controlPassword: 'Für Befehle ist das Bedienpasswort nötig.',
  editingPassword: 'Melden Sie sich mit dem Bearbeitungspasswort an.',
  editingOff: 'Das Bearbeiten ist ausgeschaltet. Schalten Sie es mit "sudo casement edit-password" ein.',
  noChange: 'Das ändert nichts.',
  staleEdit:
    'Jemand anderes hat die Einstellungen inzwischen geändert, daher wurde nichts gespeichert. Sehen Sie sie sich noch einmal an.',
  readOnly:
    'Das Gateway darf seine Standortdatei nicht ändern. Bitten Sie den Installateur, "sudo casement edit-password" erneut auszuführen.',
  notInForce:
    'Die Standortdatei enthält eine Änderung von Hand, die noch nicht gilt, oder ein Rollout wird erprobt. So lange lässt sich hier nichts ändern. Bitten Sie den Installateur, "sudo casement reload" auszuführen.',
  changeGone: 'Diese Änderung ist nicht mehr gespeichert und lässt sich daher nicht rückgängig machen.',
  changedAgain: 'Das wurde seitdem erneut geändert und lässt sich daher nicht rückgängig machen.',
  editingBusy: 'Zu viele bearbeiten gerade die Einstellungen. Versuchen Sie es noch einmal.',
  badCalendar: 'Der Kalender ist nicht lesbar. {0}',
  backwardPeriod: 'Der Zeitraum endet vor seinem Beginn.',
  longPeriod: 'Wählen Sie einen Zeitraum von höchstens {0, number} Tagen.',
  tooManyReadings:
    'Das sind mehr Messwerte, als eine Tabelle fasst. Wählen Sie einen einzelnen Raum oder einen kürzeren Zeitraum.',
  downloadBusy: 'Ein anderer Download wird gerade vorbereitet. Versuchen Sie es in einer Minute wieder.',
  downloadExpired: 'Dieser Download ist abgelaufen. Fordern Sie ihn neu an.',
  historyBusy: 'Zu viele lesen gerade den Verlauf. Versuchen Sie es noch einmal.',
};

export const catalogue: Catalogue = { reasons, grammar, alarms, advice, alerts, preferences, refusals };
