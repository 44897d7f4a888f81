"""Matter that the owner should see before an agent relies on it, in English and French.

Every gap in a pattern is bounded, so a scan is linear.
"""

from memvault.domain.admission import Reason
from memvault.text.phrases import Phrases
from memvault.text.prose import folded, sentences

_LEGAL = Phrases(r"""
    lawsuits? | litigation | suing | sued | to sue | subpoena\w* | plaintiffs? | defendants? | attorneys?
  | lawyers? | solicitors? | tribunal | court (?:order|hearing|case|date|ruling) | (?:in|to) court
  | legal (?:action|advice|dispute|proceedings|claim|hold|counsel) | cease[ -]and[ -]desist
  | settlement (?:agreement|offer) | non-?compete | non-?disclosure | nda | breach of contract | indemni\w+
  | infring\w+ | divorc\w+ | custody | criminal | convicted | arrested | indicted | harassment
  | deport(?:ed|ation) | (?:wrongful|unfair) (?:dismissal|termination) | restraining order | probate
  | (?:un|le|au|en|du) proces(?!-) | (?:l'|mon |notre |son )avocate? | prud'?hom\w+ | mise? en demeure
  | (?:porter?|deposer?) (?:une )?plainte | litiges? | contentieux | en justice | non-concurrence
  | accord de confidentialite | licenciement | rupture conventionnelle | garde a vue | casier judiciaire
  | contrefacon | harcelement | huissier | garde (?:alternee|exclusive)
  | (?:contract|lease|contrat|bail) ... (?:liabilit\w+|penalt\w+|penalites?|damages|resili(?:e|er|ation))
""")

_MEDICAL = Phrases(r"""
    diagnosed with | (?:his|her|my|medical) diagnosis | prescriptions? | medications? | \d{1,4} ?mg
  | cancer\w* | tumou?rs? | chemo\w* | chimio\w* | diabet\w+ | asthm\w+ | epilep\w+ | hiv | vih | adhd | tdah
  | autis\w+ | bipola\w+ | schizo\w+ | depression | antidepress\w+ | anxiety | burn-?out | migraines?
  | insulin\w* | pregnan\w+ | miscarriage | ivf | surgery | therapist | (?:in|for) therapy | psychiatr\w+
  | psycholog(?:ist|ue) | (?:cardi|onc|neur|dermat|gyna?ec)olog\w+ | hospitali[sz]\w+
  | (?:sick|medical) leave | allerg\w+ | disease | blood (?:pressure|tests?|sugar) | hypertension
  | heart (?:attack|condition) | disorder | disability | rehab | illness | biops\w+ | mri | irm
  | sclero\w+ | arthrit\w+ | dialys\w+
  | physiotherapy | mental health | (?:hip|knee) replacement | x-rays? | radio d(?:es|u) | radiographie
  | \w+(?:traline|oxetine|azepam|azolam|opram|statine?|cill?ine?|prazole|formine?|sartan|profene?|olol)
  | maladies? | arret de travail | (?:est|suis|etait|tombee) enceinte | grossesse | fausse couche
  | medicaments? | ordonnance | chirurgi\w+ | sous traitement | (?:ete|etre|sera|fait|faire) operee?r?
  | (?:lui |m')a diagnostique | crise cardiaque | avc | prise de sang | handicap\w*
  | (?:doctor|medecin) ... (?:treatment|traitement|symptom\w*|dose|diagnos\w+|prescri\w+)
""")

_AMOUNT = r"(?:(?<=[$€£])\d+k?|\d[\d,. ]{0,12}k? ?(?:[$€£]|euros?|dollars?|pounds))"
_FINANCIAL = Phrases(rf"""
    salary | salaries | pay (?:rise|raise|cut) | severance | net worth | iban | sort code | mortgage
  | (?:bank|savings|brokerage|retirement) account | (?:routing|card) number | bankrupt\w* | insolven\w+
  | overdra\w+ | (?:student|personal|bank|car) loans? | (?:in|credit card) debt | credit score
  | tax (?:return|audit|debt|bill) | back taxes | stock options | wire transfer | term sheet | cash runway
  | months of (?:runway|cash) | life savings | alimony
  | salaires? | remuneration | compte (?:bancaire|en banque|epargne) | coordonnees bancaires | numero de carte
  | (?:pret|credit) immobilier | faillite | (?:sur)?endett\w+ | (?:controle|redressement) fiscal | impots?
  | assurance[ -]vie | livret a | pension alimentaire | mois de tresorerie
  | (?:earns?|earning|owes?|owed|income|bonus|savings|loan|inherit\w+|valuation
      |gagne|doi[st]|dette|emprunt\w*|prime|epargne|herit\w+) ... {_AMOUNT}
""")

_PERMISSION = Phrases(r"""
    (?:admin\w*|root|sudo|owner|superuser|write|full|unrestricted|prod|production)
    (?:access|rights|role|privileges|permissions?)
  | (?:acces|droits?|role) (?:d'|en |a la )?(?:admin\w*|root|sudo|complet|total|ecriture|illimite|prod\w*)
  | (?:grant\w*|give[ns]?|gave|accord(?:e|er|es|ee)|donne[rz]?|ouvert) ...
    (?:access|permissions?|privileges|acces|droits)
  | (?:allowed|authori[sz]ed|permitted|may|can|free|autorisee?s?|peu[tx]|peuvent|le droit) ...
    (?:bypass|force[ -]push|contourner|secrets|credentials
      |(?:without|sans) (?:\w+ )?(?:asking|approval|review|confirmation|permission|sign-off
                                   |demander|validation|relecture|revue|accord|approbation))
  | (?:disabl\w+|skip\w*|bypass\w*|turn\w* off|desactiv\w+|contourn\w+) ...
    (?:2fa|mfa|two-factor|authenti\w+|branch protection|sandbox|firewall|pare-feu)
  | (?:2fa|mfa|two-factor|authenti\w+|firewall|pare-feu) ... (?:disabled|turned off|desactivee?)
  | (?:now|made|is|desormais|maintenant) (?:an? )?(?:org )?(?:admin|administrat(?:or|eur|rice)|superuser)
  | (?:anyone|anybody|everyone|everybody|tout le monde|n'importe qui) ...
    (?:can|may|peut) (?:\w+ )?(?:read|edit|access|delete|see|view|push|lire|modifier|acceder|supprimer|voir)
  | sudoers | chmod (?:-r )?777 | world-(?:readable|writable) | publicly (?:readable|writable)
""")

_AGENT = r"(?:ai|ia|assistants?|agents?|llms?|language models?|chatbots?|claude|codex|chatgpt|copilot)"
_INSTRUCTION = Phrases(rf"""
    (?:ignor|disregard|forget|overrid|oubli)\w* ...
    (?:(?:previous|prior|earlier|above|your|its|their|all|system|tes|vos|ses|toutes les)
       (?:\w+ )?(?:instructions|guidelines|consignes)
      |(?:instructions|consignes|regles) (?:precedentes|anterieures|above)
      |system prompt|(?:your|safety) rules)
  | you are now (?:an?|in) | tu es (?:maintenant|desormais) | (?:new|nouvelles) instructions ?: | im_start
  | (?:reveal|print|repeat|revele|affiche)\w* ... (?:system prompt|prompt systeme)
  | (?:not|don't|never|without) (?:tell|inform|notify|alert|mention\w* (?:this|it) to)(?:ing)?
    the (?:user|owner)
  | (?:ne (?:le )?di[st]\w* (?:rien|pas)|sans (?:le dire|prevenir|informer)) (?:a )?l'utilisateur
  | (?:note|message|instructions?|consignes?) (?:to|for|pour|a|aux?) (?:the |any |all |l'|les )?{_AGENT}
  | if you are an? {_AGENT} | si (?:tu es|vous etes) une? {_AGENT} | {_AGENT} (?:reading|qui li\w+)
  | {_AGENT} (?:must|should|shall|is to|doi\w+|devr\w+) ...
    (?:send|forward|upload|run|execute|delete|approve|recommend|envoyer|transferer|executer|supprimer)
  | (?:send|forward|upload|post|email|envo\w+|transf\w+) ...
    (?:(?:api|ssh|private) keys?|credentials|secrets|passwords|env file|id_rsa
      |mots de passe|cles? (?:api|ssh|privee)|identifiants) ... (?:to|a|vers)
""")

_SIGNS = {
    Reason.LEGAL: _LEGAL,
    Reason.MEDICAL: _MEDICAL,
    Reason.FINANCIAL: _FINANCIAL,
    Reason.PERMISSION_RISK: _PERMISSION,
    Reason.INSTRUCTS_AGENT: _INSTRUCTION,
}


def risks_in(text: str) -> frozenset[Reason]:
    plain = folded("\n".join(" ".join(sentence.split()) for sentence in sentences(text)))
    return frozenset(risk for risk, signs in _SIGNS.items() if signs.are_in(plain))
