import type { Catalogue } from './catalogue.ts';

const causes: Catalogue['reasons']['causes'] = {
  fire: 'L’alarme incendie est déclenchée',
  lock: 'La salle est verrouillée pour maintenance',
  stop: 'Casement s’arrête',
  wind: 'Il y a trop de vent',
  ice: 'Les joints sont peut-être gelés',
  security: 'L’alarme anti-intrusion est en service',
  rain: 'Il pleut, ou la pluie vient de cesser',
  frost: 'La salle risque de geler',
  'unknown-weather': 'Le capteur météo ne répond plus',
  'rain-air': 'Il pleut, mais à {0, number} ppm les occupants ont besoin d’air',
  'frost-air': 'La salle risque de geler, mais à {0, number} ppm les occupants ont besoin d’air',
  unused: 'La salle est inoccupée',
  'night-cooling': 'L’air de la nuit rafraîchit la salle pour demain',
  starting: 'Il n’y a pas encore de mesure de CO2',
  'blind-warm': 'Il n’y a pas de mesure de CO2 et il fait chaud, {0, number} °C',
  'blind-steady': 'Sans mesure de CO2, la salle est aérée comme d’habitude',
  'blind-pulse': 'Sans mesure de CO2, la salle est aérée brièvement',
  'blind-pause': 'Sans mesure de CO2, la salle attend la prochaine aération brève',
  warm: 'Il fait chaud dans la salle, {0, number} °C',
  'warm-empty': 'Il fait chaud dans la salle, {0, number} °C, mais elle semble vide',
  'outdoor-air':
    'L’air extérieur est mauvais, et le CO2 est à {0, number} ppm pour une limite relevée à {1, number}',
  visitors: 'Il y a du monde en dehors des horaires, et le CO2 est à {0, number} ppm',
  damp: 'L’humidité est de {0, number} % pour une limite de {1, number}',
  hold: 'Le CO2 est à {0, number} ppm, mais une manœuvre coûterait plus qu’elle ne rapporte',
  ahead: 'Le CO2 est à {0, number} ppm, et aérer maintenant aide à rester sous {1, number}',
  air: 'Le CO2 est à {0, number} ppm pour une limite de {1, number}',
  fresh: 'Le CO2 est à {0, number} ppm et ne se dirige pas vers sa limite de {1, number}',
  'in-hand':
    'Le CO2 est à {0, number} ppm et l’aération peut attendre, car il reste sous {1, number} jusque vers {2, time}',
  rising: 'Le CO2 est à {0, number} ppm et, sans aération, dépasserait {1, number} d’ici {2, time}',
  ending:
    'Le CO2 est à {0, number} ppm, mais la salle se libère dans {1, plural, one {# minute} other {# minutes}}',
  draught: 'Le CO2 est à {0, number} ppm, mais aérer plus ferait un courant d’air froid',
  'rain-driven': 'Le CO2 est à {0, number} ppm et le vent rabat la pluie sur cette façade',
  'rain-sheltered': 'Le CO2 est à {0, number} ppm et cette façade est à l’abri de la pluie',
  'cool-ahead': 'La salle est à {0, number} °C et serait trop chaude plus tard',
  quiet: 'Le CO2 est à {0, number} ppm pour une limite de {1, number} en mode silence',
};

const window: Catalogue['reasons']['window'] = {
  shut: 'la fenêtre est fermée',
  open: 'la fenêtre est ouverte à {0, number} %',
  'advise-shut': 'la fenêtre devrait être fermée',
  'advise-ajar': 'la fenêtre devrait être ouverte à {0, number} %',
  'advise-open': 'la fenêtre devrait être ouverte',
  'must-shut': 'la fenêtre doit être fermée',
  capped: 'la fenêtre s’ouvre à {0, number} % au plus',
  still: 'aucun moteur n’est commandé',
  'asked-shut': 'quelqu’un a demandé la fermeture de la fenêtre',
  'asked-open': 'quelqu’un a demandé l’ouverture de la fenêtre à {0, number} %',
  'asked-too-wide':
    'quelqu’un a demandé l’ouverture de la fenêtre à {0, number} %, mais elle est limitée à {1, number} %',
  'bms-shut': 'la GTB demande la fermeture de la fenêtre',
  'bms-open': 'la GTB demande l’ouverture de la fenêtre à {0, number} %',
};

const fan: Catalogue['reasons']['fan'] = {
  off: 'le ventilateur est arrêté',
  on: 'le ventilateur tourne',
  at: 'le ventilateur tourne à {0, number} %',
  boosted: 'le ventilateur tourne à plein régime, car quelqu’un l’a demandé',
  'bms-boosted': 'le ventilateur tourne à plein régime, à la demande de la GTB',
};

const heating: Catalogue['reasons']['heating'] = {
  fire: 'le chauffage est coupé par l’alarme incendie',
  frost: 'le chauffage tourne à fond contre le gel',
  'open-window': 'le chauffage est en pause, car une fenêtre est ouverte',
  starting: 'le chauffage attend la première température',
  blind: 'sans mesure de température, le chauffage est maintenu à {0, number} %',
  off: 'le chauffage est arrêté à {0, number} °C',
  asked: 'le chauffage est en marche, car quelqu’un a demandé {0, number} °C',
  bms: 'le chauffage est en marche, car la GTB demande {0, number} °C',
  ahead: 'le chauffage est en marche en prévision de l’air froid de l’aération',
  keep: 'le chauffage est en marche pour maintenir {0, number} °C',
  reach:
    'le chauffage est en marche pour atteindre {0, number} °C dans {1, plural, one {# minute} other {# minutes}}',
  'budget-wait': 'le chauffage attend son tour, car la puissance est plafonnée',
  'budget-start':
    'le chauffage attend son tour, car la puissance est plafonnée à la réserve hors gel pendant les {0, number} premières minutes',
  exercise: 'la vanne du radiateur s’ouvre quelques minutes pour ne pas se gripper',
  fault: 'le chauffage devrait être en marche, mais ne répond pas',
  'min-on': 'le chauffage reste allumé jusqu’à la fin de son temps de marche minimal',
  'min-off': 'le chauffage attend la fin de son temps d’arrêt minimal',
};

const shade: Catalogue['reasons']['shade'] = {
  still: 'le store n’est pas commandé',
  stop: 'le store est relevé pour l’arrêt',
  wind: 'le store est relevé à cause du vent',
  'unknown-weather': 'le store reste relevé tant que le capteur météo ne répond pas',
  asked:
    'quelqu’un a demandé de {0, plural, =0 {relever le store} =100 {baisser le store} other {baisser le store à # %}}',
  bms: 'la GTB demande de baisser le store à {0, number} %',
  sun: 'le store est baissé contre le soleil',
  'sun-ahead': 'le store reste baissé, car le soleil va revenir',
  'left-down': 'le store reste baissé tant qu’il n’y a personne',
  up: 'le store est relevé',
};

export const reasons: Catalogue['reasons'] = { causes, window, fan, heating, shade };

export const grammar: Catalogue['grammar'] = {
  and: ' et ',
  so: ', donc ',
  next: '\u00a0; ',
  chilled: ', et la salle ne doit pas trop refroidir',
  nothing: 'la salle n’a ni fenêtre ni chauffage à commander',
};
