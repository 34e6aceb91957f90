import type { Catalogue } from './catalogue.ts';

const causes: Catalogue['reasons']['causes'] = {
  fire: 'Der Feueralarm ist ausgelöst',
  lock: 'Der Raum ist zur Wartung gesperrt',
  stop: 'Casement wird beendet',
  wind: 'Es ist zu windig',
  ice: 'Die Dichtungen sind vielleicht vereist',
  security: 'Die Alarmanlage ist scharf',
  rain: 'Es regnet oder hat gerade erst aufgehört',
  frost: 'Im Raum droht Frost',
  'unknown-weather': 'Der Wettersensor meldet sich nicht',
  'rain-air': 'Es regnet, aber bei {0, number} ppm wird frische Luft gebraucht',
  'frost-air': 'Im Raum droht Frost, aber bei {0, number} ppm wird frische Luft gebraucht',
  unused: 'Der Raum ist nicht belegt',
  'night-cooling': 'Die Nachtluft kühlt den Raum für morgen',
  starting: 'Es gibt noch keinen CO2-Wert',
  'blind-warm': 'Es gibt keinen CO2-Wert, und der Raum ist mit {0, number} °C warm',
  'blind-steady': 'Ohne CO2-Wert wird wie üblich gelüftet',
  'blind-pulse': 'Ohne CO2-Wert wird gerade stoßgelüftet',
  'blind-pause': 'Ohne CO2-Wert wartet der Raum auf das nächste Stoßlüften',
  warm: 'Der Raum ist mit {0, number} °C warm',
  'warm-empty': 'Der Raum ist mit {0, number} °C warm, aber anscheinend leer',
  'outdoor-air':
    'Die Außenluft ist schlecht, und CO2 liegt bei {0, number} ppm, der erhöhte Grenzwert bei {1, number}',
  visitors: 'Außerhalb des Zeitplans ist jemand da, und CO2 liegt bei {0, number} ppm',
  damp: 'Die Luftfeuchte liegt bei {0, number} %, der Grenzwert bei {1, number}',
  hold: 'CO2 liegt bei {0, number} ppm, aber ein Verstellen lohnt sich nicht',
  ahead: 'CO2 liegt bei {0, number} ppm, und frühes Lüften hilft, unter {1, number} zu bleiben',
  air: 'CO2 liegt bei {0, number} ppm, der Grenzwert bei {1, number}',
  fresh: 'CO2 liegt bei {0, number} ppm und steuert nicht auf den Grenzwert von {1, number} zu',
  'in-hand':
    'CO2 liegt bei {0, number} ppm, und das Lüften hat noch Zeit, da es bis etwa {2, time} Uhr unter {1, number} bleibt',
  rising: 'CO2 liegt bei {0, number} ppm und stiege ohne Lüften bis {2, time} Uhr über {1, number}',
  ending:
    'CO2 liegt bei {0, number} ppm, aber die Belegung endet in {1, plural, one {# Minute} other {# Minuten}}',
  draught: 'CO2 liegt bei {0, number} ppm, aber bei mehr Luft würde es kalt ziehen',
  'rain-driven': 'CO2 liegt bei {0, number} ppm, und der Wind treibt Regen gegen diese Fassade',
  'rain-sheltered': 'CO2 liegt bei {0, number} ppm, und diese Fassade ist vor dem Regen geschützt',
  'cool-ahead': 'Der Raum hat {0, number} °C und würde später zu warm',
  quiet: 'CO2 liegt bei {0, number} ppm, der Grenzwert im Ruhemodus bei {1, number}',
};

const window: Catalogue['reasons']['window'] = {
  shut: 'das Fenster ist geschlossen',
  open: 'das Fenster ist zu {0, number} % offen',
  'advise-shut': 'das Fenster sollte geschlossen sein',
  'advise-ajar': 'das Fenster sollte zu {0, number} % offen sein',
  'advise-open': 'das Fenster sollte offen sein',
  'must-shut': 'das Fenster muss geschlossen sein',
  capped: 'das Fenster öffnet höchstens zu {0, number} %',
  still: 'kein Motor wird angesteuert',
  'asked-shut': 'jemand möchte das Fenster geschlossen haben',
  'asked-open': 'jemand möchte das Fenster zu {0, number} % offen haben',
  'asked-too-wide':
    'jemand möchte das Fenster zu {0, number} % offen haben, aber es ist auf {1, number} % begrenzt',
  'bms-shut': 'die Gebäudeleittechnik verlangt ein geschlossenes Fenster',
  'bms-open': 'die Gebäudeleittechnik verlangt ein zu {0, number} % offenes Fenster',
};

const fan: Catalogue['reasons']['fan'] = {
  off: 'der Lüfter ist aus',
  on: 'der Lüfter läuft',
  at: 'der Lüfter läuft mit {0, number} %',
  boosted: 'der Lüfter läuft auf Wunsch auf höchster Stufe',
  'bms-boosted': 'der Lüfter läuft auf höchster Stufe, wie es die Gebäudeleittechnik verlangt',
};

const heating: Catalogue['reasons']['heating'] = {
  fire: 'die Heizung ist wegen des Feueralarms aus',
  frost: 'die Heizung läuft zum Frostschutz voll',
  'open-window': 'die Heizung pausiert, weil ein Fenster offen ist',
  starting: 'die Heizung wartet auf den ersten Temperaturwert',
  blind: 'ohne Temperaturwert bleibt die Heizung bei {0, number} %',
  off: 'die Heizung ist bei {0, number} °C aus',
  asked: 'die Heizung läuft, weil jemand {0, number} °C wünscht',
  bms: 'die Heizung läuft, weil die Gebäudeleittechnik {0, number} °C verlangt',
  ahead: 'die Heizung läuft schon, weil das Lüften kalte Luft bringt',
  keep: 'die Heizung läuft, um {0, number} °C zu halten',
  reach: 'die Heizung läuft, um in {1, plural, one {# Minute} other {# Minuten}} {0, number} °C zu erreichen',
  'budget-wait': 'die Heizung wartet, bis sie im Wärmebudget an der Reihe ist',
  'budget-start':
    'die Heizung wartet auf das Wärmebudget, das in den ersten {0, number} Minuten nur die Frostreserve freigibt',
  exercise: 'das Heizkörperventil ist ein paar Minuten offen, damit es nicht festsitzt',
  fault: 'die Heizung sollte laufen, lässt sich aber nicht ansteuern',
  'min-on': 'die Heizung bleibt bis zum Ende ihrer Mindestlaufzeit an',
  'min-off': 'die Heizung wartet ihre Mindestpause ab',
};

const shade: Catalogue['reasons']['shade'] = {
  still: 'der Sonnenschutz wird nicht angesteuert',
  stop: 'der Sonnenschutz ist zum Abschalten oben',
  wind: 'der Sonnenschutz ist wegen des Windes oben',
  'unknown-weather': 'der Sonnenschutz bleibt oben, solange sich der Wettersensor nicht meldet',
  asked: 'jemand möchte den Sonnenschutz {0, plural, =0 {oben} =100 {unten} other {zu # % unten}} haben',
  bms: 'die Gebäudeleittechnik verlangt den Sonnenschutz zu {0, number} % unten',
  sun: 'der Sonnenschutz ist wegen der Sonne unten',
  'sun-ahead': 'der Sonnenschutz bleibt unten, weil die Sonne wiederkommt',
  'left-down': 'der Sonnenschutz bleibt unten, solange niemand da ist',
  up: 'der Sonnenschutz ist oben',
};

export const reasons: Catalogue['reasons'] = { causes, window, fan, heating, shade };

/** A dash leads to the outputs, since "deshalb" would change the order of their words. */
export const grammar: Catalogue['grammar'] = {
  and: ' und ',
  so: ' – ',
  next: '; ',
  chilled: ', und der Raum darf nicht auskühlen',
  nothing: 'der Raum hat weder Fenster noch Heizung zum Ansteuern',
};
