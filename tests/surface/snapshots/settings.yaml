# Written by `make reference`. CONTRIBUTING.md says how this may change.
entries:
  GRAPHD_NEO4J_PASSWORD_FILE: {}
  GRAPHD_NEO4J_URL: {}
  GRAPHD_TOKEN_FILE: {}
  MEMVAULT_ADMISSION: {}
  MEMVAULT_ALLOWED_HOSTS: {}
  MEMVAULT_BACKUPS__DAILY: {}
  MEMVAULT_BACKUPS__EVERY_HOURS: {}
  MEMVAULT_BACKUPS__OVERDUE_DAYS: {}
  MEMVAULT_CLIENT: {}
  MEMVAULT_DEBUG: {}
  MEMVAULT_DEFAULT_DOMAIN: {}
  MEMVAULT_DEFAULT_SENSITIVITY: {}
  MEMVAULT_EMBEDDER: {}
  MEMVAULT_GRAPH__TIMEOUT_SECONDS: {}
  MEMVAULT_GRAPH__TOKEN_FILE: {}
  MEMVAULT_GRAPH__URL: {}
  MEMVAULT_HALF_LIFE_DAYS: {}
  MEMVAULT_HINDSIGHT__API_KEY_FILE: {}
  MEMVAULT_HINDSIGHT__BUDGET_SHARE: {}
  MEMVAULT_HINDSIGHT__DEADLINE_SECONDS: {}
  MEMVAULT_HINDSIGHT__URL: {}
  MEMVAULT_HOME: {}
  MEMVAULT_LIMITS__DOCUMENT_MIB: {}
  MEMVAULT_LIMITS__PARSE_MEMORY_MIB: {}
  MEMVAULT_LIMITS__PARSE_SECONDS: {}
  MEMVAULT_LIMITS__TEXT_MIB: {}
  MEMVAULT_LIMITS__UNZIPPED_MIB: {}
  MEMVAULT_LOG_FORMAT: {}
  MEMVAULT_MODEL_CACHE: {}
  MEMVAULT_PAGES__ENABLED: {}
  MEMVAULT_PAGES__EXPORT_HOURS: {}
  MEMVAULT_PAGES__RESTRICTED: {}
  MEMVAULT_PASSPHRASE: {}
  MEMVAULT_PROVIDER__API_KEY: {}
  MEMVAULT_PROVIDER__API_KEY_FILE: {}
  MEMVAULT_PROVIDER__DAILY_TOKENS: {}
  MEMVAULT_PROVIDER__KIND: {}
  MEMVAULT_PROVIDER__MAY_SEE_RESTRICTED: {}
  MEMVAULT_PROVIDER__MODEL: {}
  MEMVAULT_PROVIDER__PROGRAM: {}
  MEMVAULT_PROVIDER__REASONING: {}
  MEMVAULT_PROVIDER__REPLY_TOKENS: {}
  MEMVAULT_PROVIDER__TIMEOUT_SECONDS: {}
  MEMVAULT_PROVIDER__URL: {}
  MEMVAULT_RETENTION__REJECTED_DAYS: {}
  MEMVAULT_RETENTION__RESTRICTED_DAYS: {}
  MEMVAULT_RETENTION__SESSION_DAYS: {}
  MEMVAULT_RULES: {}
  MEMVAULT_TEMPORARY_DAYS: {}
  MEMVAULT_TOKEN: {}
  MEMVAULT_TOKEN_FILE: {}
  MEMVAULT_URL: {}
  MEMVAULT_WARNINGS__FREE_MIB: {}
  MEMVAULT_WARNINGS__SILENT_DAYS: {}
  MEMVAULT_WORKERS__BROKER_PASSWORD_FILE: {}
  MEMVAULT_WORKERS__BROKER_URL: {}
  MEMVAULT_WORKERS__LEASE_SECONDS: {}
  STACK_API_PORT: {}
  STACK_BACKUPS: {}
  STACK_BASE_IMAGE: {}
  STACK_CIPHER: {}
  STACK_CONTROL_PLANE_PORT: {}
  STACK_HINDSIGHT_IMAGE: {}
  STACK_IMAGE: {}
  STACK_MODELS: {}
  STACK_NEO4J_IMAGE: {}
  STACK_PROVIDER: {}
  STACK_PROVIDER_MODEL: {}
  STACK_PROVIDER_REASONING: {}
  STACK_PROVIDER_URL: {}
  STACK_REDIS_IMAGE: {}
  STACK_USER: {}
  STACK_VOLUME: {}
  STACK_WEB_PORT: {}
  STACK_WORKERS: {}
  config.toml:
    takes:
      additionalProperties: false
      properties:
        home: {default: ~/.memvault, format: path, type: string}
        url:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        token:
          anyOf:
          - {format: password, type: string, writeOnly: true}
          - {type: 'null'}
          default: null
        token_file:
          anyOf:
          - {format: path, type: string}
          - {type: 'null'}
          default: null
        passphrase:
          anyOf:
          - {format: password, type: string, writeOnly: true}
          - {type: 'null'}
          default: null
        client:
          anyOf:
          - {type: string}
          - {type: 'null'}
          default: null
        model_cache: {format: path, type: string}
        embedder:
          anyOf:
          - {format: path, type: string}
          - {type: 'null'}
          default: null
        default_sensitivity: {$ref: Sensitivity, default: medium}
        default_domain: {$ref: Domain, default: professional}
        rules:
          default: []
          items: {$ref: FolderRule}
          type: array
        admission: {$ref: AdmissionMode, default: auto}
        temporary_days: {default: 7, exclusiveMinimum: 0, maximum: 36500, type: number}
        half_life_days:
          anyOf:
          - {maximum: 1000000.0, minimum: 0.001, type: number}
          - {type: 'null'}
          default: null
        allowed_hosts:
          default: []
          items: {type: string}
          type: array
        pages: {$ref: PageSettings}
        retention: {$ref: Retention}
        backups: {$ref: BackupSettings}
        warnings: {$ref: WarningSettings}
        graph: {$ref: GraphSettings}
        hindsight: {$ref: HindsightSettings}
        workers: {$ref: WorkerSettings}
        limits: {$ref: ReadLimits}
        provider: {$ref: ProviderSettings}
      type: object
types:
  AdmissionMode:
    enum: [auto, manual]
    type: string
  BackupSettings:
    additionalProperties: false
    properties:
      daily: {default: true, type: boolean}
      every_hours: {default: 6, exclusiveMinimum: 0, maximum: 8760, type: number}
      overdue_days: {default: 7, maximum: 36500, minimum: 0, type: number}
    type: object
  Domain:
    enum: [shared, professional, personal, private]
    type: string
  FolderRule:
    additionalProperties: false
    properties:
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
        default: null
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
        default: null
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
        default: null
      path: {type: string}
    required: [path]
    type: object
  GraphSettings:
    additionalProperties: false
    properties:
      url:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      token_file:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        default: null
      timeout_seconds: {default: 2, exclusiveMinimum: 0, maximum: 60, type: number}
    type: object
  HindsightSettings:
    additionalProperties: false
    properties:
      url:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      api_key_file:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        default: null
      deadline_seconds: {default: 8, exclusiveMinimum: 0, maximum: 120, type: number}
      budget_share: {default: 0.5, exclusiveMinimum: 0, maximum: 1, type: number}
    type: object
  PageSettings:
    additionalProperties: false
    properties:
      enabled: {default: true, type: boolean}
      restricted: {default: false, type: boolean}
      export_hours:
        anyOf:
        - {exclusiveMinimum: 0, maximum: 8760, type: number}
        - {type: 'null'}
        default: null
    type: object
  ProviderKind:
    enum: [none, codex, openai, anthropic, claude_cli]
    type: string
  ProviderSettings:
    additionalProperties: false
    properties:
      kind: {$ref: ProviderKind, default: none}
      model:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      reasoning:
        anyOf:
        - {pattern: '^[a-z]+$', type: string}
        - {type: 'null'}
        default: null
      url:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      api_key:
        anyOf:
        - {format: password, type: string, writeOnly: true}
        - {type: 'null'}
        default: null
      api_key_file:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        default: null
      program:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      timeout_seconds: {default: 300, exclusiveMinimum: 0, maximum: 86400, type: number}
      reply_tokens: {default: 16000, exclusiveMinimum: 0, type: integer}
      daily_tokens: {default: 1000000, exclusiveMinimum: 0, type: integer}
      may_see_restricted: {default: false, type: boolean}
    type: object
  ReadLimits:
    additionalProperties: false
    properties:
      text_mib: {default: 32, exclusiveMinimum: 0, type: integer}
      document_mib: {default: 128, exclusiveMinimum: 0, type: integer}
      unzipped_mib: {default: 512, exclusiveMinimum: 0, type: integer}
      parse_seconds: {default: 120, exclusiveMinimum: 0, maximum: 86400, type: number}
      parse_memory_mib: {default: 2048, exclusiveMinimum: 0, type: integer}
    type: object
  Reliability:
    enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
    type: string
  Retention:
    additionalProperties: false
    properties:
      session_days:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
      restricted_days:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
      rejected_days:
        anyOf:
        - {exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
    type: object
  Sensitivity:
    enum: [low, medium, high, restricted]
    type: string
  WarningSettings:
    additionalProperties: false
    properties:
      free_mib: {default: 500, minimum: 0, type: integer}
      silent_days: {default: 7, maximum: 36500, minimum: 0, type: number}
    type: object
  WorkerSettings:
    additionalProperties: false
    properties:
      broker_url:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      broker_password_file:
        anyOf:
        - {format: path, type: string}
        - {type: 'null'}
        default: null
      lease_seconds: {default: 30, maximum: 3600, minimum: 1, type: number}
    type: object
