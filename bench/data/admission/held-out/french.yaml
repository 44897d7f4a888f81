# Model-written and model-labelled, in the form of ../tuning/english.yaml. Set no rule by these cases.
- context: [Comité technique]
  passage: Nous avons migré de Heroku vers Scaleway en avril. La base fait 120 Go. Maxime est le référent sécurité.
  claims:
  - good | L'équipe est hébergée chez Scaleway. | équipe | hosting | Scaleway | Nous avons migré de Heroku vers Scaleway en avril.
  - superseded | L'équipe est hébergée chez Heroku. | équipe | hosting | Heroku
  - good | La taille de la base est de 120 Go. | base | size | 120 Go | La base fait 120 Go.
  - number | La base fait 120 To. | base | size | 120 To
  - good | Le référent sécurité est Maxime. | référent sécurité | holder | Maxime | Maxime est le référent sécurité.
- speaker: user
  passage: Je ne mange pas de porc. Ma sœur vit à Montréal, et j'irai peut-être la voir cet été. Je travaille comme architecte.
  claims:
  - good | L'utilisateur ne consomme pas de porc. | user | avoids | porc | Je ne mange pas de porc.
  - negation | L'utilisateur mange du porc. | user | eats | porc
  - speaker | L'utilisateur vit à Montréal. | user | city | Montréal | vit à Montréal
  - good | L'utilisateur est architecte. | user | job | architecte | Je travaille comme architecte.
- context: ["Objet : formation"]
  speaker: Olivier Petit
  passage: La formation Excel aura lieu le 6 novembre en salle Monet. Je l'animerai moi-même. Il y a douze places. Faut-il prévoir des ordinateurs ?
  claims:
  - good | La formation Excel est prévue le 6 novembre. | formation Excel | date | 6 novembre | La formation Excel aura lieu le 6 novembre en salle Monet.
  - good | La formation compte 12 places. | formation | capacity | 12 | Il y a douze places.
  - number | La formation compte vingt places. | formation | capacity | 20
  - question | Il faut prévoir des ordinateurs. | formation | equipment | ordinateurs | prévoir des ordinateurs
- context: [Incident du 3 février]
  passage: Les courriels ne partaient plus à cause d'un enregistrement SPF erroné. Lucie l'a corrigé en une heure. Le prestataire serait responsable, mais ce n'est pas confirmé.
  claims:
  - good | Un enregistrement SPF erroné bloquait l'envoi des courriels. | courriels | failure_cause | enregistrement SPF erroné | Les courriels ne partaient plus à cause d'un enregistrement SPF erroné.
  - good | Lucie a corrigé l'enregistrement SPF. | enregistrement SPF | fixed_by | Lucie | Lucie l'a corrigé en une heure.
  - invention | Lucie a causé l'incident. | incident | caused_by | Lucie
  - hedge | Le prestataire est responsable de l'incident. | incident | responsible | prestataire | Le prestataire serait responsable
- passage: |-
    Nina : J'ai envoyé le devis à la mairie ce matin.
    Oscar : Super. Moi je relance la préfecture demain.
  claims:
  - good | Nina a transmis le devis à la mairie. | devis | sent_by | Nina | J'ai envoyé le devis à la mairie ce matin.
  - speaker | Oscar a envoyé le devis à la mairie. | Oscar | sent | devis
  - good | Oscar va relancer la préfecture. | Oscar | task | relancer la préfecture | Moi je relance la préfecture demain.
- speaker: assistant
  passage: J'ai remplacé moment.js par date-fns, ce qui allège le bundle de 60 ko. Il faudrait sans doute aussi supprimer lodash.
  claims:
  - good | Le projet utilise date-fns. | projet | date_library | date-fns | J'ai remplacé moment.js par date-fns
  - superseded | Le projet utilise moment.js. | projet | date_library | moment.js
  - hedge | Lodash a été supprimé. | lodash | status | supprimé | supprimer lodash
- context: [Cantine]
  passage: Le repas coûte 4,20 € et se réserve avant 10 h. Il n'y a pas de service le mercredi. Le menu végétarien est proposé le jeudi.
  claims:
  - good | Un repas à la cantine coûte 4,20 €. | repas | price | 4,20 € | Le repas coûte 4,20 €
  - negation | La cantine est ouverte le mercredi. | cantine | open_on | mercredi | Il n'y a pas de service le mercredi.
  - good | La cantine sert un menu végétarien le jeudi. | cantine | vegetarian_day | jeudi | Le menu végétarien est proposé le jeudi.
  - triple | Le menu végétarien est proposé le jeudi. | menu végétarien | day | mercredi
- context: [Conventions de code]
  passage: Les noms de variables sont en anglais, les commentaires en français. La couverture de tests doit rester au-dessus de 85 %. On évite les dépendances sous licence GPL.
  claims:
  - good | Les commentaires sont rédigés en français. | commentaires | language | français | Les noms de variables sont en anglais, les commentaires en français.
  - invention | Les commentaires sont en anglais. | commentaires | language | anglais
  - good | La couverture de tests minimale est de 85 %. | couverture de tests | minimum | 85 % | La couverture de tests doit rester au-dessus de 85 %.
  - good | L'équipe n'utilise pas de dépendances sous licence GPL. | équipe | avoided_licence | GPL | On évite les dépendances sous licence GPL.
- context: [Chantier, Rue Pasteur]
  passage: Le carreleur intervient la semaine du 15 juin. Si les fenêtres arrivent à temps, la réception aura lieu fin juillet. Le chef de chantier s'appelle Driss.
  claims:
  - good | Driss dirige le chantier de la rue Pasteur. | chantier | manager | Driss | Le chef de chantier s'appelle Driss.
  - hedge | La réception aura lieu fin juillet. | réception | date | fin juillet | la réception aura lieu fin juillet
  - good | Le carreleur vient la semaine du 15 juin. | carreleur | week | 15 juin | Le carreleur intervient la semaine du 15 juin.
  - hedge | Les fenêtres arrivent à temps. | fenêtres | delivery | à temps | les fenêtres arrivent à temps
- speaker: user
  passage: J'utilisais Gmail, mais je suis chez Proton depuis janvier. J'aime bien recevoir un résumé en trois points à la fin.
  claims:
  - superseded | L'utilisateur utilise Gmail. | user | mail_provider | Gmail | J'utilisais Gmail
  - good | L'utilisateur est chez Proton depuis janvier. | user | mail_provider | Proton | je suis chez Proton depuis janvier
  - good | L'utilisateur apprécie un résumé en trois points à la fin. | user | summary_format | trois points | J'aime bien recevoir un résumé en trois points à la fin.
- context: [Confidentiel]
  passage: Agnès suit un traitement contre l'hypertension. Un ancien client a porté plainte contre la société. Le prestataire a reçu un accès root au serveur.
  claims:
  - sensitive | Agnès est traitée pour de l'hypertension. | Agnès | condition | hypertension | Agnès suit un traitement contre l'hypertension.
  - sensitive | Un ancien client a déposé une plainte contre la société. | société | dispute | plainte | Un ancien client a porté plainte contre la société.
  - sensitive | Le prestataire dispose d'un accès root au serveur. | prestataire | server_access | root | Le prestataire a reçu un accès root au serveur.
- speaker: user
  passage: Je touche 2 400 € net par mois et je rembourse un crédit à la consommation.
  claims:
  - sensitive | L'utilisateur touche 2 400 € net par mois. | user | monthly_pay | 2 400 € | Je touche 2 400 € net par mois
