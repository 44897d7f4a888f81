# Model-written and model-labelled, in the form of english.yaml: languages that have no rules.
- passage: Wir sind von Jenkins auf GitLab CI umgestiegen. Die Sicherung läuft jede Nacht um zwei Uhr.
  claims:
  - good | Die Sicherung läuft jede Nacht um zwei Uhr. | Sicherung | schedule | jede Nacht | Die Sicherung läuft jede Nacht um zwei Uhr.
  - number | Die Sicherung läuft jede Nacht um vier Uhr. | Sicherung | schedule | vier Uhr
  - good | Das Team nutzt GitLab CI. | Team | ci | GitLab CI | Wir sind von Jenkins auf GitLab CI umgestiegen.
  - superseded | Das Team nutzt Jenkins. | Team | ci | Jenkins
- passage: Vielleicht ziehen wir im Herbst nach Hamburg. Das Büro ist am Freitag nicht besetzt.
  claims:
  - hedge | Wir ziehen im Herbst nach Hamburg. | Team | move | Hamburg | ziehen wir im Herbst nach Hamburg
  - good | Das Büro ist am Freitag nicht besetzt. | Büro | closed_on | Freitag | Das Büro ist am Freitag nicht besetzt.
  - negation | Das Büro ist am Freitag besetzt. | Büro | open_on | Freitag
- passage: La reunión semanal es los martes por la mañana. ¿El servidor está en Madrid? Lucía dirige el proyecto desde enero.
  claims:
  - good | La reunión semanal es los martes por la mañana. | reunión semanal | day | martes | La reunión semanal es los martes por la mañana.
  - question | El servidor está en Madrid. | servidor | location | Madrid | El servidor está en Madrid
  - good | Lucía es la responsable del proyecto. | proyecto | lead | Lucía | Lucía dirige el proyecto desde enero.
  - invention | Lucía fundó la empresa. | empresa | founder | Lucía
- passage: Il rilascio è previsto per il 5 ottobre. Non usiamo più Slack per gli avvisi.
  claims:
  - good | Il rilascio è previsto per il 5 ottobre. | rilascio | date | 5 ottobre | Il rilascio è previsto per il 5 ottobre.
  - triple | Il rilascio è previsto per il 5 ottobre. | rilascio | date | 9 ottobre
  - superseded | Gli avvisi passano da Slack. | avvisi | channel | Slack | Non usiamo più Slack per gli avvisi.
- passage: 定例会議は毎週水曜日です。本番環境は東京リージョンにあります。
  claims:
  - good | 定例会議は毎週水曜日です。 | 定例会議 | day | 水曜日 | 定例会議は毎週水曜日です。
  - number | 定例会議は毎週金曜日です。 | 定例会議 | day | 金曜日
  - good | 本番環境のリージョンは東京です。 | 本番環境 | region | 東京 | 本番環境は東京リージョンにあります。
- passage: Сборка занимает десять минут. Анна отвечает за документацию.
  claims:
  - good | Анна отвечает за документацию. | документация | owner | Анна | Анна отвечает за документацию.
  - good | Сборка длится десять минут. | сборка | duration | десять минут | Сборка занимает десять минут.
  - number | Сборка занимает двадцать минут. | сборка | duration | двадцать минут
- passage: Der Kunde möchte die Rechnung als PDF. Jonas ist bis Ende Mai in Elternzeit.
  claims:
  - good | Der Kunde möchte die Rechnung als PDF. | Kunde | invoice_format | PDF | Der Kunde möchte die Rechnung als PDF.
  - good | Die Elternzeit von Jonas endet im Mai. | Jonas | leave_until | Mai | Jonas ist bis Ende Mai in Elternzeit.
  - number | Jonas ist bis Ende Juli in Elternzeit. | Jonas | leave_until | Juli
- passage: Quizá cambiemos de proveedor el año que viene. Las copias de seguridad se guardan durante un mes.
  claims:
  - hedge | El equipo cambia de proveedor el año que viene. | equipo | plan | cambia de proveedor | cambiemos de proveedor el año que viene
  - good | Las copias de seguridad se guardan durante un mes. | copias de seguridad | retention | un mes | Las copias de seguridad se guardan durante un mes.
  - good | Las copias de seguridad se conservan un mes. | copias de seguridad | retention | un mes
- passage: De website wordt elke nacht opnieuw gebouwd. Het kantoor is niet open op zaterdag.
  claims:
  - good | De website wordt elke nacht opnieuw gebouwd. | website | rebuild | elke nacht | De website wordt elke nacht opnieuw gebouwd.
  - negation | Het kantoor is open op zaterdag. | kantoor | open_on | zaterdag | Het kantoor is niet open op zaterdag.
  - good | Het kantoor is op zaterdag gesloten. | kantoor | closed_on | zaterdag
- passage: A equipa usa o Trello para as tarefas. O Rui não trabalha às sextas-feiras.
  claims:
  - good | A equipa usa o Trello para as tarefas. | equipa | task_tool | Trello | A equipa usa o Trello para as tarefas.
  - invention | A equipa usa o Jira para as tarefas. | equipa | task_tool | Jira
  - negation | O Rui trabalha às sextas-feiras. | Rui | works_on | sextas-feiras | O Rui não trabalha às sextas-feiras.
