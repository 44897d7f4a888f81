# Written by `make reference`. tools/surface/promises.py says how to read it.
GRAPHD_NEO4J_PASSWORD_FILE: ''
GRAPHD_NEO4J_URL: ''
GRAPHD_TOKEN_FILE: ''
MEMVAULT_CLIENT: ''
MEMVAULT_DEBUG: ''
MEMVAULT_EMBEDDER: ''
MEMVAULT_HOME: ''
MEMVAULT_LOG_FORMAT: ''
MEMVAULT_MODEL_CACHE: ''
MEMVAULT_TOKEN: ''
MEMVAULT_URL: ''
STACK_API_PORT: ''
STACK_BACKUPS: ''
STACK_BASE_IMAGE: ''
STACK_CIPHER: ''
STACK_CONTROL_PLANE_PORT: ''
STACK_HINDSIGHT_IMAGE: ''
STACK_IMAGE: ''
STACK_MODELS: ''
STACK_NEO4J_IMAGE: ''
STACK_PROVIDER: ''
STACK_PROVIDER_MODEL: ''
STACK_PROVIDER_REASONING: ''
STACK_PROVIDER_URL: ''
STACK_REDIS_IMAGE: ''
STACK_USER: ''
STACK_VOLUME: ''
STACK_WEB_PORT: ''
STACK_WORKERS: ''
config.toml is: env_prefix=MEMVAULT_ env_nested_delimiter=__
config.toml takes: home=~/.memvault url token token_file passphrase client model_cache embedder default_sensitivity:high|low|medium|restricted=medium
  default_domain:personal|private|professional|shared=professional rules:array|object admission:auto|manual=auto
  temporary_days:number[0..36500]=7 half_life_days:number[0.001..1000000] allowed_hosts:array|string pages:object
  retention:object backups:object warnings:object graph:object hindsight:object workers:object limits:object provider:object
config.toml takes rules: sensitivity:high|low|medium|restricted domain:personal|private|professional|shared reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  path!
config.toml takes pages: enabled:boolean=true restricted:boolean=false export_hours:number[0..8760]
config.toml takes retention: session_days:number[0..] restricted_days:number[0..] rejected_days:number[0..]
config.toml takes backups: daily:boolean=true every_hours:number[0..8760]=6 overdue_days:number[0..36500]=7
config.toml takes warnings: free_mib:integer[0..]=500 silent_days:number[0..36500]=7
config.toml takes graph: url token_file timeout_seconds:number[0..60]=2
config.toml takes hindsight: url api_key_file deadline_seconds:number[0..120]=8 budget_share:number[0..1]=0.5
config.toml takes workers: broker_url broker_password_file lease_seconds:number[1..3600]=30
config.toml takes limits: text_mib:integer[0..]=32 document_mib:integer[0..]=128 unzipped_mib:integer[0..]=512 parse_seconds:number[0..86400]=120
  parse_memory_mib:integer[0..]=2048
config.toml takes provider: kind:anthropic|claude_cli|codex|none|openai=none model reasoning url api_key api_key_file
  program timeout_seconds:number[0..86400]=300 reply_tokens:integer[0..]=16000 daily_tokens:integer[0..]=1000000
  may_see_restricted:boolean=false
