# Written by `make reference`. CONTRIBUTING.md says how this may change.
entries:
  memvault:
    order: []
    takes:
      type: object
      properties:
        --version: {type: boolean, default: false}
        --install-completion: {type: boolean}
        --show-completion: {type: boolean}
  memvault action:
    order: []
    takes:
      type: object
      properties: {}
  memvault action confirm:
    order: [ID, SHA256]
    takes:
      type: object
      properties:
        ID: {type: string}
        SHA256: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID, SHA256]
  memvault action decline:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault action list:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault action redeem:
    order: [ID, CONTENT]
    takes:
      type: object
      properties:
        ID: {type: string}
        CONTENT: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID, CONTENT]
  memvault action request:
    order: [CONTENT]
    takes:
      type: object
      properties:
        CONTENT: {type: string}
        --use:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
        --memory:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [CONTENT]
  memvault app-server:
    order: [-- CODEX ARGUMENTS]
    takes:
      type: object
      properties:
        -- CODEX ARGUMENTS:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --codex: {type: string, default: codex}
  memvault ask:
    order: [QUESTION]
    takes:
      type: object
      properties:
        QUESTION: {type: string}
        --use:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
        --as-of: {type: string}
        --known-at: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [QUESTION]
  memvault audit:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault backup:
    order: []
    takes:
      type: object
      properties: {}
  memvault backup create:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --new: {type: boolean, default: false}
        --take-over: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault backup folders:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault backup list:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --key-file: {type: string, format: path}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault backup pull:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --daily: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault backup restore:
    order: [DIR, ID]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        ID: {type: string}
        --confirm: {type: string}
        --key-file: {type: string, format: path}
        --json: {type: boolean, default: false}
      required: [DIR, ID, --confirm]
  memvault backup retire:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string}
        --confirm: {type: string}
        --json: {type: boolean, default: false}
      required: [DIR, --confirm]
  memvault backup schedule:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --once: {type: boolean, default: false}
        --port: {type: integer, minimum: 1, maximum: 65535}
        --host: {type: string, default: 127.0.0.1}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault certificate:
    order: [PURGE]
    takes:
      type: object
      properties:
        PURGE: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PURGE]
  memvault check-proof:
    order: [BUNDLE]
    takes:
      type: object
      properties:
        BUNDLE: {type: FileBinaryRead}
        --public-key: {type: string}
        --json: {type: boolean, default: false}
      required: [BUNDLE, --public-key]
  memvault checkpoint:
    order: []
    takes:
      type: object
      properties:
        --since: {type: FileBinaryRead}
        --accept: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault classify:
    order: [PATTERN]
    takes:
      type: object
      properties:
        PATTERN: {type: string}
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --domain:
          type: string
          enum: [shared, professional, personal, private]
        --reliability:
          type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATTERN]
  memvault clock:
    order: []
    takes:
      type: object
      properties:
        --confirm: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault connect:
    order: [USER@SERVER]
    takes:
      type: object
      properties:
        USER@SERVER: {type: string}
        --ssh-port: {type: integer, minimum: 1, maximum: 65535}
        --identity: {type: string, format: path}
        --ssh-config: {type: string, format: path}
        --start: {type: boolean, default: true}
        --no-start: {type: boolean, default: true}
        --rollback: {type: boolean, default: false}
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault consolidate:
    order: []
    takes:
      type: object
      properties:
        --dry-run: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault conversation:
    order: []
    takes:
      type: object
      properties: {}
  memvault conversation add:
    order: [NAME, TEXT]
    takes:
      type: object
      properties:
        NAME: {type: string}
        TEXT: {type: string}
        --role:
          type: string
          enum: [user, assistant, system]
          default: user
        --speaker: {type: string}
        --time: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, TEXT]
  memvault conversation context:
    order: [NAME, QUERY]
    takes:
      type: object
      properties:
        NAME: {type: string}
        QUERY: {type: string}
        --budget-tokens: {type: integer}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault conversation create:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --persona: {type: string}
        --world: {type: string}
        --time: {type: string}
        --follows-story: {type: boolean}
        --no-follows-story: {type: boolean}
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --domain:
          type: string
          enum: [shared, professional, personal, private]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault conversation delete:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --confirm: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, --confirm]
  memvault conversation explain:
    order: [NAME, ID]
    takes:
      type: object
      properties:
        NAME: {type: string}
        ID: {type: string}
        --query: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, ID]
  memvault conversation list:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault conversation load:
    order: [NAME, FILE]
    takes:
      type: object
      properties:
        NAME: {type: string}
        FILE: {type: string, format: path}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, FILE]
  memvault conversation memories:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --type:
          type: string
          enum: [fact, preference, event, chatter, knowledge]
        --state:
          type: string
          enum: [current, archived, superseded]
        --offset: {type: integer, default: 0}
        --limit: {type: integer}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault conversation recall:
    order: [NAME, QUERY]
    takes:
      type: object
      properties:
        NAME: {type: string}
        QUERY: {type: string}
        --limit: {type: integer}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, QUERY]
  memvault conversation remember:
    order: [NAME, TEXT]
    takes:
      type: object
      properties:
        NAME: {type: string}
        TEXT: {type: string}
        --subject: {type: string}
        --type: {type: string}
        --importance: {type: number}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, TEXT]
  memvault conversation save:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault conversation show:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault conversation update:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --persona: {type: string}
        --world: {type: string}
        --time: {type: string}
        --follows-story: {type: boolean}
        --no-follows-story: {type: boolean}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault correct:
    order: [ID, TEXT]
    takes:
      type: object
      properties:
        ID: {type: string}
        TEXT: {type: string}
        --value: {type: string}
        --valid-from: {type: string}
        --valid-to: {type: string}
        --reason: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault derive:
    order: [TEXT]
    takes:
      type: object
      properties:
        TEXT: {type: string}
        --from: {type: string}
        --limit: {type: integer, default: 3}
        -n: {type: integer, default: 3}
        --query: {type: string}
        --subject: {type: string}
        --key: {type: string}
        --value: {type: string}
        --type: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [TEXT]
  memvault discover:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string, format: path, default: .}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault doctor:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault dream:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault episode:
    order: []
    takes:
      type: object
      properties: {}
  memvault episode list:
    order: []
    takes:
      type: object
      properties:
        --limit: {type: integer, default: 20}
        -n: {type: integer, default: 20}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault episode open:
    order: [TASK]
    takes:
      type: object
      properties:
        TASK: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [TASK]
  memvault episode report:
    order: [EPISODE, OUTCOME]
    takes:
      type: object
      properties:
        EPISODE: {type: string}
        OUTCOME:
          type: string
          enum: [success, failure]
        --used:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [EPISODE, OUTCOME]
  memvault episode show:
    order: [EPISODE]
    takes:
      type: object
      properties:
        EPISODE: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [EPISODE]
  memvault eval:
    order: [FILE]
    takes:
      type: object
      properties:
        FILE: {type: string, format: path}
        --effort:
          type: string
          enum: [fast, deep]
          default: fast
        --limit: {type: integer, default: 10}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [FILE]
  memvault expire:
    order: []
    takes:
      type: object
      properties:
        --dry-run: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault export:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --with-secrets: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault fetch-models:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault file:
    order: []
    takes:
      type: object
      properties: {}
  memvault file list:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string, default: /}
        --recursive: {type: boolean, default: false}
        -r: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault file make-folder:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault file memory-paths:
    order: [PATHS]
    takes:
      type: object
      properties:
        PATHS: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault file move:
    order: [PATH, TO]
    takes:
      type: object
      properties:
        PATH: {type: string}
        TO: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH, TO]
  memvault file read:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault file remove:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --recursive: {type: boolean, default: false}
        -r: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault file write:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --let-in: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault forget:
    order: [SOURCE]
    takes:
      type: object
      properties:
        SOURCE: {type: string}
        --confirm: {type: string}
        --dry-run: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SOURCE]
  memvault graph:
    order: []
    takes:
      type: object
      properties: {}
  memvault graph entities:
    order: []
    takes:
      type: object
      properties:
        --as-of: {type: string}
        --known-at: {type: string}
        --limit: {type: integer, default: 50}
        -n: {type: integer, default: 50}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault graph explain:
    order: [EDGE]
    takes:
      type: object
      properties:
        EDGE:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --as-of: {type: string}
        --known-at: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [EDGE]
  memvault graph neighbours:
    order: [ENTITY]
    takes:
      type: object
      properties:
        ENTITY: {type: string}
        --hops: {type: integer, default: 3}
        --relation:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --as-of: {type: string}
        --known-at: {type: string}
        --limit: {type: integer, default: 50}
        -n: {type: integer, default: 50}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ENTITY]
  memvault graph ontology:
    order: []
    takes:
      type: object
      properties:
        --known-at: {type: string}
        --limit: {type: integer, default: 100}
        -n: {type: integer, default: 100}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault graph paths:
    order: [START, GOAL]
    takes:
      type: object
      properties:
        START: {type: string}
        GOAL: {type: string}
        --hops: {type: integer, default: 3}
        --relation:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --as-of: {type: string}
        --known-at: {type: string}
        --limit: {type: integer, default: 5}
        -n: {type: integer, default: 5}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [START, GOAL]
  memvault graph rename:
    order: [NAME, TARGET]
    takes:
      type: object
      properties:
        NAME: {type: string}
        TARGET: {type: string}
        --type: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, TARGET]
  memvault graph timeline:
    order: [ENTITY]
    takes:
      type: object
      properties:
        ENTITY: {type: string}
        --relation:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --known-at: {type: string}
        --limit: {type: integer, default: 50}
        -n: {type: integer, default: 50}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ENTITY]
  memvault grep:
    order: [QUERY, PATH]
    takes:
      type: object
      properties:
        QUERY: {type: string}
        PATH:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --limit: {type: integer, default: 10}
        -n: {type: integer, default: 10}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
        --shell-function: {type: boolean, default: false}
      required: [QUERY]
  memvault hindsight:
    order: []
    takes:
      type: object
      properties: {}
  memvault hindsight rebuild:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault hindsight status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault hindsight sync:
    order: []
    takes:
      type: object
      properties:
        --dry-run: {type: boolean, default: false}
        --limit: {type: integer, default: 20}
        -n: {type: integer, default: 20}
        --json: {type: boolean, default: false}
  memvault history:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --subject: {type: string}
        --key: {type: string}
        --known-at: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault hold:
    order: [SOURCE]
    takes:
      type: object
      properties:
        SOURCE: {type: string}
        --release: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SOURCE]
  memvault import:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --save-plan: {type: string, format: path}
        --plan: {type: string, format: path}
        --watch: {type: boolean, default: false}
        --allow-missing: {type: boolean, default: false}
        --origin: {type: string}
        --kind:
          type: string
          enum: [file, web_page, email, record, note, session]
        --owner: {type: string}
        --reason: {type: string}
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --domain:
          type: string
          enum: [shared, professional, personal, private]
        --reliability:
          type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        --extract: {type: boolean}
        --no-extract: {type: boolean}
        --reread: {type: boolean, default: false}
        --let-in: {type: boolean, default: false}
        --verbose: {type: boolean, default: false}
        -v: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault import-history:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string, default: default}
        -w: {type: string, default: default}
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --verbose: {type: boolean, default: false}
        -v: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault inject:
    order: [TEXT]
    takes:
      type: object
      properties:
        TEXT: {type: string}
        --file: {type: string, format: path}
        --meeting: {type: boolean, default: false}
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault inspect:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault jobs:
    order: []
    takes:
      type: object
      properties:
        --retry: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault journal:
    order: [SPAN]
    takes:
      type: object
      properties:
        SPAN:
          type: string
          enum: [day, week, month]
          default: day
        --date: {type: string}
        --zone: {type: string}
        --limit: {type: integer, default: 30}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault key:
    order: []
    takes:
      type: object
      properties: {}
  memvault key export:
    order: [FILE]
    takes:
      type: object
      properties:
        FILE: {type: string, format: path}
        --json: {type: boolean, default: false}
      required: [FILE]
  memvault key rotate:
    order: []
    takes:
      type: object
      properties:
        --passphrase: {type: boolean}
        --no-passphrase: {type: boolean}
        --json: {type: boolean, default: false}
  memvault load-export:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --json: {type: boolean, default: false}
      required: [DIR]
  memvault mcp:
    order: []
    takes:
      type: object
      properties:
        --home: {type: string, format: path}
        --workspace: {type: string}
        -w: {type: string}
  memvault mend:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --give-up: {type: string}
        --json: {type: boolean, default: false}
  memvault mount:
    order: [WORKSPACE]
    takes:
      type: object
      properties:
        WORKSPACE: {type: string}
        --path: {type: string, format: path}
        --memory-paths: {type: string}
        --agent: {type: boolean, default: false}
        --foreground: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [WORKSPACE]
  memvault mounts:
    order: []
    takes:
      type: object
      properties:
        --drain: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault names:
    order: []
    takes:
      type: object
      properties: {}
  memvault names alias:
    order: [NAME, TARGET]
    takes:
      type: object
      properties:
        NAME: {type: string}
        TARGET: {type: string}
        --of-key: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, TARGET]
  memvault names cardinality:
    order: [KEY, KIND]
    takes:
      type: object
      properties:
        KEY: {type: string}
        KIND:
          type: string
          enum: [single, multi]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [KEY, KIND]
  memvault names census:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault names dismiss:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault names ratify:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --name: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault names reconcile:
    order: [SUBJECT, KEY]
    takes:
      type: object
      properties:
        SUBJECT: {type: string}
        KEY: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SUBJECT]
  memvault names revert:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault open:
    order: []
    takes:
      type: object
      properties:
        --port: {type: integer, minimum: 1, maximum: 65535}
        --browser: {type: boolean, default: true}
        --no-browser: {type: boolean, default: true}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault pages:
    order: []
    takes:
      type: object
      properties: {}
  memvault pages adopt:
    order: [VAULT]
    takes:
      type: object
      properties:
        VAULT: {type: string, format: path}
        --folder: {type: string, default: memvault}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [VAULT]
  memvault pages migrate:
    order: [VAULT, DIR]
    takes:
      type: object
      properties:
        VAULT: {type: string, format: path}
        DIR: {type: string, format: path}
        --dry-run: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [VAULT]
  memvault pages status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault pages sync:
    order: [DIR]
    takes:
      type: object
      properties:
        DIR: {type: string, format: path}
        --watch: {type: boolean, default: false}
        --restricted: {type: boolean}
        --no-restricted: {type: boolean}
        --json: {type: boolean, default: false}
  memvault policy:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault policy lift:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault policy rule:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --domain:
          type: string
          enum: [shared, professional, personal, private]
        --reliability:
          type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault policy set:
    order: [NAME, VALUE]
    takes:
      type: object
      properties:
        NAME: {type: string}
        VALUE: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, VALUE]
  memvault project:
    order: []
    takes:
      type: object
      properties: {}
  memvault project exclude:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault project include:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault project init:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault project join:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault project show:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault projection:
    order: []
    takes:
      type: object
      properties: {}
  memvault projection list:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault projection resync:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault prove:
    order: [QUESTION]
    takes:
      type: object
      properties:
        QUESTION: {type: string}
        --output: {type: string, format: path}
        --snapshots: {type: boolean, default: true}
        --no-snapshots: {type: boolean, default: true}
        --as-of: {type: string}
        --known-at: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [QUESTION, --output]
  memvault provider:
    order: []
    takes:
      type: object
      properties: {}
  memvault provider login:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault provider pause:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault provider resume:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault provider status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault query:
    order: [FILE]
    takes:
      type: object
      properties:
        FILE: {type: string}
        --explain: {type: boolean, default: false}
        --episode: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [FILE]
  memvault readers:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault readiness:
    order: [LEVEL]
    takes:
      type: object
      properties:
        LEVEL:
          type: string
          enum: [contract, runtime, production]
          default: contract
        --compose: {type: string, format: path}
        --backup-dir: {type: string, format: path}
        --scope: {type: string}
        --reference: {type: string}
        --acknowledge-rollback: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault rebuild:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault recall:
    order: [QUERY]
    takes:
      type: object
      properties:
        QUERY: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --limit: {type: integer, default: 10}
        -n: {type: integer, default: 10}
        --effort:
          type: string
          enum: [fast, deep]
          default: fast
        --engine:
          anyOf:
          - type: string
            enum: [working, local, graph, hindsight]
          - type: array
            items:
              type: string
              enum: [working, local, graph, hindsight]
        --working-set: {type: string}
        --episode: {type: string}
        --usefulness: {type: boolean, default: true}
        --no-usefulness: {type: boolean, default: true}
        --as-of: {type: string}
        --known-at: {type: string}
        --budget-tokens: {type: integer}
        --half-life-days: {type: number}
        --use:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
        --type: {type: string}
        --explain: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [QUERY]
  memvault reflect:
    order: [TOPIC]
    takes:
      type: object
      properties:
        TOPIC: {type: string}
        --angle:
          type: string
          enum: [answer, summary, decisions, risks, timeline]
          default: summary
        --use:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [TOPIC]
  memvault remember:
    order: [TEXT]
    takes:
      type: object
      properties:
        TEXT: {type: string}
        --subject: {type: string}
        --key: {type: string}
        --value: {type: string}
        --type: {type: string}
        --valid-from: {type: string}
        --valid-to: {type: string}
        --said-at: {type: string}
        --cites: {type: string}
        --quote: {type: string}
        --replaces:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --reliability:
          type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        --sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --domain:
          type: string
          enum: [shared, professional, personal, private]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [TEXT]
  memvault replacement:
    order: []
    takes:
      type: object
      properties: {}
  memvault replacement confirm:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --by: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault replacement undo:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault replay:
    order: [WHAT]
    takes:
      type: object
      properties:
        WHAT: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [WHAT]
  memvault retract:
    order: [ID]
    takes:
      type: object
      properties:
        ID: {type: string}
        --reason: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault review:
    order: []
    takes:
      type: object
      properties: {}
  memvault review approve:
    order: [ID]
    takes:
      type: object
      properties:
        ID:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault review edit:
    order: [ID]
    takes:
      type: object
      properties:
        ID:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --text: {type: string}
        --subject: {type: string}
        --key: {type: string}
        --value: {type: string}
        --type: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault review list:
    order: []
    takes:
      type: object
      properties:
        --queue:
          type: string
          enum: [admission, staleness, conflict, permission, new_type, ontology]
        --group: {type: string}
        --limit: {type: integer, default: 5}
        -n: {type: integer, default: 5}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault review reject:
    order: [ID]
    takes:
      type: object
      properties:
        ID:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [ID]
  memvault revoke:
    order: [SOURCE]
    takes:
      type: object
      properties:
        SOURCE: {type: string}
        --undo: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SOURCE]
  memvault serve:
    order: []
    takes:
      type: object
      properties:
        --port: {type: integer, minimum: 0, maximum: 65535, default: 4310}
        --host: {type: string, default: 127.0.0.1}
        --json: {type: boolean, default: false}
  memvault service:
    order: []
    takes:
      type: object
      properties: {}
  memvault service install:
    order: []
    takes:
      type: object
      properties:
        --watch: {type: string, format: path}
        --pull: {type: string, format: path}
        --workspace: {type: string, default: default}
        -w: {type: string, default: default}
        --port: {type: integer, minimum: 1, maximum: 65535}
        --start: {type: boolean, default: true}
        --no-start: {type: boolean, default: true}
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault service remove:
    order: []
    takes:
      type: object
      properties:
        --watch: {type: string, format: path}
        --pull: {type: string, format: path}
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --json: {type: boolean, default: false}
  memvault service status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault session:
    order: []
    takes:
      type: object
      properties: {}
  memvault session list:
    order: []
    takes:
      type: object
      properties:
        --limit: {type: integer, default: 20}
        -n: {type: integer, default: 20}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault setup:
    order: [AGENT]
    takes:
      type: object
      properties:
        AGENT:
          type: string
          enum: [codex, claude]
        --yes: {type: boolean, default: false}
        -y: {type: boolean, default: false}
        --dry-run: {type: boolean, default: false}
        --rollback: {type: boolean, default: false}
        --share-default: {type: boolean}
        --no-share-default: {type: boolean}
        --service: {type: boolean}
        --no-service: {type: boolean}
        --plugin: {type: boolean, default: false}
        --port: {type: integer, minimum: 1, maximum: 65535}
        --codex-provider: {type: boolean}
        --no-codex-provider: {type: boolean}
        --import-history: {type: boolean}
        --no-import-history: {type: boolean}
        --json: {type: boolean, default: false}
      required: [AGENT]
  memvault source:
    order: []
    takes:
      type: object
      properties: {}
  memvault source list:
    order: []
    takes:
      type: object
      properties:
        --state:
          type: string
          enum: [present, missing, unavailable]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault source original:
    order: [SOURCE]
    takes:
      type: object
      properties:
        SOURCE: {type: string}
        --output: {type: string, format: path}
        -o: {type: string, format: path}
        --snapshot: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SOURCE]
  memvault source show:
    order: [SOURCE]
    takes:
      type: object
      properties:
        SOURCE: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [SOURCE]
  memvault spool:
    order: []
    takes:
      type: object
      properties: {}
  memvault spool discard:
    order: []
    takes:
      type: object
      properties:
        --confirm: {type: integer}
        --json: {type: boolean, default: false}
      required: [--confirm]
  memvault spool drain:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault spool retry:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault spool status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault status:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault summarize:
    order: [TOPIC]
    takes:
      type: object
      properties:
        TOPIC: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [TOPIC]
  memvault token:
    order: []
    takes:
      type: object
      properties: {}
  memvault token create:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --owner: {type: boolean, default: false}
        --workspace:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        -w:
          anyOf:
          - {type: string}
          - type: array
            items: {type: string}
        --max-sensitivity:
          type: string
          enum: [low, medium, high, restricted]
        --role:
          type: string
          enum: [reader, coding, email, calendar]
          default: reader
        --domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - type: array
            items:
              type: string
              enum: [shared, professional, personal, private]
        --use:
          anyOf:
          - type: string
            enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
              external_system_update]
          - type: array
            items:
              type: string
              enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
                external_system_update]
        --write: {type: boolean, default: false}
        --agent: {type: boolean, default: false}
        --curate: {type: boolean, default: false}
        --worker: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault token list:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault token revoke:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault tour:
    order: [PATH]
    takes:
      type: object
      properties:
        PATH: {type: string}
        --ask: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --port: {type: integer, minimum: 0, maximum: 65535, default: 4310}
        --json: {type: boolean, default: false}
      required: [PATH]
  memvault tunnel:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault type:
    order: []
    takes:
      type: object
      properties: {}
  memvault type list:
    order: []
    takes:
      type: object
      properties:
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
  memvault type stage:
    order: [NAME, STAGE]
    takes:
      type: object
      properties:
        NAME: {type: string}
        STAGE:
          type: string
          enum: [candidate, experimental, stable, deprecated]
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [NAME, STAGE]
  memvault unlock:
    order: [USER@SERVER]
    takes:
      type: object
      properties:
        USER@SERVER: {type: string}
        --ssh-port: {type: integer, minimum: 1, maximum: 65535}
        --identity: {type: string, format: path}
        --ssh-config: {type: string, format: path}
        --json: {type: boolean, default: false}
  memvault unmount:
    order: [WORKSPACE|DIR]
    takes:
      type: object
      properties:
        WORKSPACE|DIR: {type: string}
        --json: {type: boolean, default: false}
  memvault verify:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault worker:
    order: []
    takes:
      type: object
      properties: {}
  memvault worker list:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault working:
    order: []
    takes:
      type: object
      properties: {}
  memvault working map:
    order: [WORKING_SET_ID]
    takes:
      type: object
      properties:
        WORKING_SET_ID: {type: string}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [WORKING_SET_ID]
  memvault working open:
    order: [WORKING_SET_ID, EVENT]
    takes:
      type: object
      properties:
        WORKING_SET_ID: {type: string}
        EVENT: {type: string}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [WORKING_SET_ID, EVENT]
  memvault working pin:
    order: [WORKING_SET_ID, EVENT]
    takes:
      type: object
      properties:
        WORKING_SET_ID: {type: string}
        EVENT: {type: string}
        --undo: {type: boolean, default: false}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [WORKING_SET_ID, EVENT]
  memvault working search:
    order: [WORKING_SET_ID, QUERY]
    takes:
      type: object
      properties:
        WORKING_SET_ID: {type: string}
        QUERY: {type: string}
        --offset: {type: integer, default: 0}
        --workspace: {type: string}
        -w: {type: string}
        --json: {type: boolean, default: false}
      required: [WORKING_SET_ID]
  memvault workspace:
    order: []
    takes:
      type: object
      properties: {}
  memvault workspace list:
    order: []
    takes:
      type: object
      properties:
        --json: {type: boolean, default: false}
  memvault workspace share:
    order: [NAME]
    takes:
      type: object
      properties:
        NAME: {type: string}
        --undo: {type: boolean, default: false}
        --json: {type: boolean, default: false}
      required: [NAME]
  memvault-hook:
    takes:
      type: object
      properties:
        AGENT:
          type: string
          enum: [codex, claude]
      required: [AGENT]
    order: [AGENT]
types: {}
