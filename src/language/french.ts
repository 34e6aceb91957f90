import { byKind, type Catalogue } from './catalogue.ts';
import { alarms } from './french-alarms.ts';
import { grammar, reasons } from './french-reasons.ts';

const DEVICE = 'Vérifiez son alimentation, et son câblage ou sa liaison.';

const advice: Catalogue['advice'] = {
  fire: 'Appliquez les consignes incendie, et consultez la centrale incendie.',
  'co2-missing': 'Vérifiez les capteurs de la salle.',
  'temperature-missing': 'Vérifiez les capteurs de la salle, et qu’il y fait assez chaud.',
  'weather-unknown': 'Vérifiez le capteur météo.',
  'window-open': 'Allez la fermer.',
  'window-fault': `${DEVICE} Regardez si elle est restée ouverte.`,
  'heating-fault': DEVICE,
  'fan-fault': DEVICE,
  'shade-fault': DEVICE,
  'air-unit-fault': DEVICE,
  'indicator-fault': DEVICE,
  'boiler-fault': DEVICE,
  'air-unit-stopped': 'Aérez les salles à la main en attendant.',
  'storage-fault': 'Faites vérifier la carte mémoire de la passerelle et son espace libre.',
  'heat-budget': 'Vérifiez que le coordinateur fonctionne.',
};

const alerts: Catalogue['alerts'] = {
  allRooms: 'Toutes les salles',
  roomCount: '{0, plural, one {# salle} other {# salles}}',
  moreRooms: '{0} et {1, plural, one {# autre} other {# autres}}',
  fireTitle: 'ALARME INCENDIE : {0} ({1})',
  raisedTitle: 'Alarme : {0} ({1})',
  clearedTitle: 'Fin d’alarme : {0} ({1})',
  testTitle: 'Test ({0})',
  summaryTitle: 'Les alarmes de la semaine ({0})',
  raised: '{0} : {1} Début : {2}.',
  cleared: '{0} : cette alarme a commencé {2} et a pris fin {3}. Elle disait : « {1} »',
  leftOut: 'La page web en montre {0, number} de plus.',
  test: 'Ceci est un test. Les alertes de Casement vous parviennent ici, et il n’y a rien à faire.',
  summary:
    '{0, plural, =0 {Aucune alarme} one {# alarme} other {# alarmes}} ces sept derniers jours. Encore en cours : {1, plural, =0 {aucune} other {#}}.',
  stillOn: 'Toujours en cours. {0} : {1}',
  past: 'Terminée, {2, number} fois. {0} : « {1} »',
};

const preferences: Catalogue['preferences'] = {
  warmer: 'La salle est chauffée {0, number} °C de plus, car on l’a souvent demandé.',
  cooler: 'La salle est chauffée {0, number} °C de moins, car on l’a souvent demandé.',
  airier: 'La salle est plus aérée par temps froid, car on l’a souvent demandé.',
  gentler: 'La salle évite davantage les courants d’air froid, car on l’a souvent demandé.',
};

const refusals: Catalogue['refusals'] = {
  fire: byKind(1, {
    window: 'L’alarme incendie est déclenchée : aucune fenêtre de la salle {0} ne peut être manœuvrée.',
    shade: 'L’alarme incendie est déclenchée : aucun store de la salle {0} ne peut être manœuvré.',
    fan: 'L’alarme incendie est déclenchée : aucun ventilateur de la salle {0} ne peut tourner.',
  }),
  locked: byKind(1, {
    window: 'La salle {0} est verrouillée pour maintenance : ses fenêtres ne peuvent pas être manœuvrées.',
    shade: 'La salle {0} est verrouillée pour maintenance : son store ne peut pas être manœuvré.',
    fan: 'La salle {0} est verrouillée pour maintenance : son ventilateur ne peut pas tourner.',
  }),
  noRoom: 'Aucune salle ne s’appelle {0}.',
  wrongPassword: 'Ce mot de passe est incorrect.',
  tooManyGuesses: 'Trop de mots de passe incorrects. Réessayez dans dix minutes.',
  controlPassword: 'Les commandes exigent le mot de passe de commande.',
  editingPassword: 'Connectez-vous avec le mot de passe de modification.',
  editingOff: 'La modification est désactivée. Activez-la avec "sudo casement edit-password".',
  noChange: 'Cela ne change rien.',
  staleEdit:
    'Quelqu’un d’autre a modifié les réglages entre-temps, donc rien n’a été enregistré. Relisez-les.',
  readOnly:
    'La passerelle n’a pas le droit de modifier son fichier du site. Demandez à l’installateur de relancer "sudo casement edit-password".',
  notInForce:
    'Le fichier du site contient une modification manuelle non appliquée, ou un déploiement est à l’essai. D’ici là, rien ne peut être changé ici. Demandez à l’installateur de lancer "sudo casement reload".',
  changeGone: 'Cette modification n’est plus conservée, et ne peut donc pas être annulée.',
  changedAgain: 'Cela a été modifié de nouveau depuis, et ne peut donc pas être annulé.',
  editingBusy: 'Trop de personnes font des modifications en même temps. Réessayez.',
  badCalendar: 'Le calendrier est illisible. {0}',
  backwardPeriod: 'La période finit avant de commencer.',
  longPeriod: 'Choisissez une période de {0, number} jours au plus.',
  tooManyReadings:
    'Cela fait plus de mesures qu’un tableur n’en contient. Choisissez une seule salle, ou une période plus courte.',
  downloadBusy: 'Un autre téléchargement est en préparation. Réessayez dans une minute.',
  downloadExpired: 'Ce téléchargement a expiré. Demandez-le de nouveau.',
  historyBusy: 'Trop de personnes consultent l’historique. Réessayez.',
};

export const catalogue: Catalogue = { reasons, grammar, alarms, advice, alerts, preferences, refusals };
