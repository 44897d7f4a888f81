# Model-written and model-labelled, in the form of ../tuning/english.yaml. Set no rule by these cases.
- passage: Die Tests laufen auf einem eigenen Server. Katrin leitet das Projekt nicht mehr.
  claims:
  - good | Die Tests laufen auf einem eigenen Server. | Tests | host | eigenen Server | Die Tests laufen auf einem eigenen Server.
  - good | Für die Tests gibt es einen eigenen Server. | Tests | host | eigener Server
  - superseded | Katrin leitet das Projekt. | Projekt | lead | Katrin | Katrin leitet das Projekt nicht mehr.
- passage: El almacén abre a las ocho. Tal vez contratemos a otra persona en verano.
  claims:
  - good | El almacén abre a las ocho. | almacén | opens_at | las ocho | El almacén abre a las ocho.
  - number | El almacén abre a las nueve. | almacén | opens_at | las nueve
  - hedge | La empresa contrata a otra persona en verano. | empresa | hiring | verano | contratemos a otra persona en verano
- passage: Giulia si occupa della contabilità. Il sito non supporta i pagamenti con carta.
  claims:
  - good | Giulia è responsabile della contabilità. | contabilità | owner | Giulia | Giulia si occupa della contabilità.
  - good | Il sito non supporta i pagamenti con carta. | sito | unsupported | pagamenti con carta | Il sito non supporta i pagamenti con carta.
  - negation | Il sito supporta i pagamenti con carta. | sito | supports | pagamenti con carta
- passage: 数据库每天凌晨备份。王明负责前端。
  claims:
  - good | 王明负责前端。 | 前端 | owner | 王明 | 王明负责前端。
  - good | 前端的负责人是王明。 | 前端 | owner | 王明
  - invention | 王明负责数据库。 | 数据库 | owner | 王明
