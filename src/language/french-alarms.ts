import { byKind, type Catalogue } from './catalogue.ts';

const HELD_BACK = {
  fire: 'L’alarme incendie immobilise la fenêtre : quittez la salle',
  lock: 'Le verrouillage de maintenance immobilise la fenêtre : ouvrez la porte, et déverrouillez la salle après les travaux',
  stop: 'Casement s’arrête : ouvrez la porte',
  wind: 'La fenêtre reste fermée à cause du vent : ouvrez la porte',
  ice: 'La fenêtre reste fermée à cause du gel : ouvrez la porte',
  security: 'L’alarme anti-intrusion garde la fenêtre fermée : désactivez-la, ou ouvrez la porte',
  rain: 'La fenêtre reste fermée, ou presque, à cause de la pluie : ouvrez la porte',
  frost: 'Le gel ne permet que de brèves aérations : ouvrez la porte, ou changez de salle',
  'unknown-weather':
    'Le capteur météo ne répond plus, ce qui limite l’ouverture : ouvrez la porte, et vérifiez le capteur',
  occupant: 'Quelqu’un a réglé la fenêtre à la main : ouvrez-la davantage, ou remettez-la en automatique',
  bms: 'La GTB retient la fenêtre : ouvrez la porte',
  'window-fault': 'La fenêtre ne répond pas : ouvrez la porte, et faites vérifier la fenêtre',
};

const STALE = {
  ...HELD_BACK,
  'fan-fault': 'Le ventilateur ne répond pas : ouvrez la porte, et faites-le vérifier',
  'air-unit-fault': 'La centrale d’air ne répond pas : ouvrez la porte, et faites vérifier la centrale',
  'air-unit-stopped': 'La centrale d’air est arrêtée à cause d’une autre salle : ouvrez la porte',
  'no-outputs': 'Rien ici ne peut aérer : ouvrez une fenêtre ou la porte',
  unused: 'La salle n’est pas aérée en dehors de ses horaires : ouvrez la fenêtre, ou ajoutez ces heures',
  manual: 'La fenêtre devrait être ouverte : ouvrez-la, ainsi que la porte',
  ineffective: 'La fenêtre est sans effet : ouvrez la porte, et vérifiez que la fenêtre bouge',
  chilled: 'Il fait trop froid pour aérer plus : ouvrez la porte, et vérifiez le chauffage',
  capacity: 'La salle est déjà aérée au maximum : ouvrez la porte, ou faites sortir quelques personnes',
};

const COLD = {
  fire: 'L’alarme incendie coupe le chauffage : réarmez la centrale incendie quand tout danger est écarté',
  'window-open': 'Une fenêtre est ouverte : fermez-la',
  occupant: 'Quelqu’un a ouvert la fenêtre à la main : remettez-la en automatique',
  bms: 'Une commande de la GTB est en cours : faites-la vérifier',
  'no-heating': 'Casement ne commande aucun chauffage ici : vérifiez le chauffage',
  'heating-fault': 'Le chauffage ne répond pas : faites-le vérifier, et changez de salle',
  ineffective:
    'Le chauffage est sans effet : vérifiez la chaudière et la vanne, et cherchez une fenêtre ouverte',
  budget:
    'Le chauffage ne suit pas avec le plafond de puissance : relevez-le, et cherchez une fenêtre ouverte',
  capacity:
    'Le chauffage ne suit pas : vérifiez la chaudière et la vanne, cherchez une fenêtre ouverte, et aérez par la porte',
};

const BLINDS = 'Baissez les stores{1, select, true {, et vérifiez que le radiateur est froid} other {}}';

const HOT = {
  ...byKind(0, HELD_BACK, (cause) => `${cause}. ${BLINDS}`).messages,
  'heating-fault': 'Le chauffage ne peut pas être coupé : fermez sa vanne à la main',
  'hot-outdoors': `Il ne fait pas plus frais dehors. ${BLINDS}, ou prenez une salle plus fraîche`,
  'no-window': `Aucune fenêtre ne peut la rafraîchir. ${BLINDS}`,
  empty: `Elle semble vide, donc la fenêtre n’est pas ouverte en grand. ${BLINDS}`,
  capacity: `La fenêtre ne suffit pas à la rafraîchir : ouvrez la porte. ${BLINDS}`,
};

const NO_OFF_TIMER =
  'si la passerelle tombait en panne, car Casement ne peut pas régler de minuterie d’arrêt sur son relais. Réglez-en une sur l’appareil, ou posez un thermostat. Donnez ensuite au relais "offTimer": false dans le fichier du site.';
const ARCHIVE = 'L’historique ne peut pas être écrit dans le dossier d’archives {1}.';
const GRANT =
  'L’unité systemd doit l’autoriser : lancez "sudo casement install", puis redémarrez le service.';
const OWN = 'Ce doit être un dossier appartenant à l’utilisateur du service.';
const OLD_CALENDAR =
  'Le calendrier {0} {2, select, true {n’est plus à jour, et sa dernière bonne copie est utilisée} other {est illisible, donc ses événements ne sont pas suivis}}.';

export const alarms: Catalogue['alarms'] = {
  fire: 'L’alarme incendie est déclenchée.',
  frost: 'La salle est descendue sous {0, number} °C. Vérifiez son chauffage.',
  'air-stale': byKind(0, STALE, (cause) => `L’air est confiné. ${cause}.`),
  'too-cold': byKind(0, COLD, (cause) => `La salle est trop froide. ${cause}.`),
  'too-hot': byKind(0, HOT, (cause) => `La salle est trop chaude. ${cause}.`),
  'co2-missing': 'Aucun capteur ne donne de CO2 exploitable, donc la salle est aérée à intervalles fixes.',
  'temperature-missing': 'Aucun capteur ne donne de température exploitable, donc le chauffage est limité.',
  'weather-unknown': 'Le vent ou la pluie ne sont plus mesurés, donc l’ouverture est limitée.',
  'window-open': 'Une fenêtre devrait être fermée, mais son contact la dit ouverte.',
  'window-fault': 'La fenêtre ne répond pas : {0}',
  'heating-fault': 'Le chauffage ne répond pas : {0}',
  'fan-fault': 'Le ventilateur ne répond pas : {0}',
  'shade-fault': 'Le store ne répond pas, et risque de rester baissé par grand vent : {0}',
  'air-unit-fault': 'La centrale d’air {0} ne répond pas : {1}',
  'air-unit-stopped':
    'La centrale d’air {0} est arrêtée, car la salle {1} est verrouillée pour maintenance ou en alarme incendie.',
  'indicator-fault': 'Le voyant ne répond pas : {0}',
  'boiler-fault': 'La chaudière ne répond pas : {0}',
  'no-off-timer': byKind(0, {
    heating: `Le chauffage resterait allumé ${NO_OFF_TIMER}`,
    boiler: `La chaudière resterait allumée ${NO_OFF_TIMER}`,
  }),
  'storage-fault': 'L’historique ne peut pas être enregistré : {0}',
  'battery-low': byKind(0, {
    valve: 'La pile de la vanne du radiateur est faible. Changez-la cette semaine.',
    window: 'La batterie d’un moteur de fenêtre est faible. Rechargez-la ou changez-la cette semaine.',
    shade: 'La batterie du store est faible. Rechargez-la ou changez-la cette semaine.',
    sensor: 'La pile du capteur {1} est faible. Changez-la cette semaine.',
  }),
  'heat-budget':
    'Aucun coordinateur n’accorde de chauffage, donc cette passerelle s’en tient à sa part du plafond de puissance.',
  'history-at-risk': byKind(0, {
    'disk-filling':
      'Le disque se remplit. Libérez de la place ou réduisez history.keepDays, sinon les heures les plus anciennes seront effacées.',
    'disk-full':
      'Le disque est plein, donc le nouvel historique remplace le plus ancien. Libérez de la place.',
    'backup-no-room':
      'La place manque pour la sauvegarde programmée. Libérez-en, ou indiquez un dossier d’archives sur un autre disque.',
    'backup-failed':
      'La sauvegarde programmée a échoué, et est retentée toutes les heures. Le journal en donne la cause.',
    'archive-failed': ARCHIVE,
    'archive-hidden': `${ARCHIVE} L’unité systemd masque {2} : choisissez un autre emplacement.`,
    'archive-read-only': `${ARCHIVE} ${GRANT}`,
    'archive-denied': `${ARCHIVE} ${OWN}`,
    'archive-missing': `${ARCHIVE} ${OWN} ${GRANT}`,
  }),
  'duplicate-gateway':
    'Une autre passerelle du broker s’appelle aussi {0} : elles se déconnectent l’une l’autre, et des mesures et des commandes se perdent. Donnez à chacune son propre "gateway" dans son fichier du site, puis redémarrez-la.',
  'forecast-unavailable': byKind(
    0,
    {
      unreachable: 'Le fournisseur est injoignable : vérifiez la connexion Internet de la passerelle.',
      refused:
        'Le fournisseur refuse : vérifiez "forecast" dans le fichier du site, ainsi que sa clé ou son contact.',
      unusable: 'Les données reçues sont incohérentes : vérifiez leur source et la date de la passerelle.',
      silent: 'Rien n’est arrivé : vérifiez la source et la date de la passerelle.',
      doubted:
        'Elle s’écarte beaucoup du thermomètre extérieur : vérifiez "location", et que le thermomètre est à l’ombre.',
    },
    (trouble) => `Aucune prévision météo valable depuis des heures. La régulation continue. ${trouble}`,
  ),
  'calendar-stale': byKind(1, {
    unreachable: `${OLD_CALENDAR} Son serveur est injoignable : vérifiez la connexion Internet de la passerelle.`,
    refused: `${OLD_CALENDAR} Son serveur refuse : republiez le calendrier, et saisissez sa nouvelle adresse.`,
    unreadable: `${OLD_CALENDAR} Son fichier ne s’ouvre pas : remettez-le en place, ou importez-le de nouveau.`,
    unusable: `${OLD_CALENDAR} Ce qui arrive n’est pas un calendrier exploitable : "casement doctor" dit pourquoi.`,
    partial:
      'Le calendrier {0} contient un événement illisible. Corrigez-le dans l’agenda d’origine : "casement doctor" dit lequel.',
  }),
  'alerts-failing': byKind(
    1,
    {
      unreachable:
        'Son serveur est en panne ou injoignable. Vérifiez son adresse et le réseau de la passerelle.',
      refused: 'Son serveur refuse. Vérifiez son adresse et ses identifiants, puis envoyez un test.',
      untrusted:
        'Aucune liaison sécurisée n’est possible. Vérifiez son port, son "caFile" et la date de la passerelle.',
      recipient: 'Son serveur refuse un destinataire. Corrigez "to", puis envoyez un test.',
    },
    (trouble) => `Le canal d’alerte {0} ne fonctionne pas. ${trouble}`,
  ),
  'site-file-broken': byKind(
    1,
    { reload: 'reload', restart: 'restart' },
    (remedy) =>
      `Le fichier du site est inutilisable, donc sa dernière bonne copie s’applique. Corrigez-le, puis lancez "sudo systemctl ${remedy} casement". {0}`,
  ),
  'bms-overruled':
    'Une commande de la GTB empêchait la salle d’être aérée et confortable, donc Casement ne la suit plus. Faites modifier ou lever cette commande.',
  'window-ineffective':
    'La fenêtre a l’ordre de s’ouvrir, mais le CO2 reste bien trop élevé. Vérifiez qu’elle bouge ; si oui, il y a trop de monde dans la salle.',
  'heating-ineffective':
    'Le chauffage tourne depuis des heures et la salle ne se réchauffe pas. Vérifiez la chaudière et la vanne, et cherchez une fenêtre ouverte.',
  'heat-escaping':
    'La salle vide consomme bien plus de chaleur que d’habitude. Cherchez une fenêtre bloquée ou restée ouverte, et vérifiez la chaudière.',
  'airflow-short':
    'La salle ne peut pas rester sous {0, number} ppm : il lui manque environ {1, number} m³/h. Il faut une plus grande ouverture, un ventilateur ou moins de monde.',
  'outdoor-air-bad':
    'L’air est mauvais dedans comme dehors. Utilisez un purificateur, ou installez les occupants ailleurs.',
  'sensor-silent': byKind(1, {
    power: 'Le capteur {0} ne donne aucune mesure exploitable : vérifiez son alimentation et sa connexion.',
    battery: 'Le capteur {0} ne donne aucune mesure exploitable : vérifiez sa pile.',
    fault: 'Le capteur {0} ne donne aucune mesure exploitable : {2}.',
    partial: 'Il manque une mesure au capteur {0} : {2}.',
  }),
  'sensor-frozen': byKind(1, {
    temperature:
      'Le capteur {0} donne une température insensible au chauffage et à l’aération, donc il est ignoré. Redémarrez-le ou remplacez-le.',
    co2: 'Le capteur {0} indique le même CO2 depuis des heures, donc il est ignoré. Redémarrez-le ou remplacez-le ; si la salle est fermée, saisissez des vacances.',
    deaf: 'Le capteur {0} donne un CO2 qui ne suit plus l’air, donc il est ignoré. Soufflez dessus ; si la mesure ne monte pas, remplacez-le.',
    nobody:
      'Le capteur {0} n’a détecté personne pendant une semaine d’occupation prévue. Si la salle est fermée, saisissez des vacances ; sinon, ouvrez une fenêtre et remplacez le capteur.',
    idle: 'Le capteur {0} indique le même CO2 depuis un jour. Sauf si la salle est vide, ouvrez une fenêtre, et redémarrez-le ou remplacez-le.',
  }),
  'sensor-implausible': byKind(1, {
    hot: 'Le capteur {0} donne une température impossible, donc il est ignoré. S’il envoie des °F, réglez son "temperatureUnit" sur "F".',
    cold: 'Le capteur {0} donne une température impossible, donc il est ignoré. Vérifiez sa sonde et son câblage.',
    co2: 'Le capteur {0} donne un CO2 que des heures d’aération ne font pas baisser, donc il est ignoré. Vérifiez que la fenêtre s’ouvre, puis étalonnez ou remplacez le capteur.',
  }),
  'sensor-drifting':
    'Le capteur {0} a indiqué {1, number} ppm au plus bas la semaine dernière, alors que l’air extérieur est à 420. Étalonnez-le.',
  'sensors-disagree': byKind(1, {
    outlier:
      'Le capteur {0} donne une température très éloignée des autres mesures de la salle, donc il est ignoré. Vérifiez-le ou remplacez-le.',
    co2: 'Le capteur {0} indique toujours bien plus de CO2 que {2}. Vérifiez leur emplacement, puis étalonnez-les.',
    temperature:
      'Le capteur {0} indique toujours une température bien plus élevée que {2}. Vérifiez leur emplacement, puis étalonnez-les.',
  }),
};
