# Written by `make reference`. tools/surface/promises.py says how to read it.
GET /health is: id=health
GET /metrics is: id=metrics
GET /ready is: id=ready
GET /v1/actions is: id=actions right=write
GET /v1/actions takes: workspace=default
GET /v1/actions gives: actions:array|object waiting_elsewhere:array|string
GET /v1/actions gives actions: id use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  content sha256 memories:array|string requested_by state:confirmed|declined|used|waiting
GET /v1/audit is: id=audit right=curate
GET /v1/audit takes: workspace=default
GET /v1/audit gives: proposals:array|object ratified:array|object
GET /v1/audit gives ratified: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
GET /v1/backups is: id=backups right=manage
GET /v1/backups gives: folders:array|string last_restore:object?
GET /v1/backups gives last_restore: id asked_at restored:object? problem?
GET /v1/backups/folders is: id=backups_folders right=manage
GET /v1/backups/folders gives: places:array|object
GET /v1/backups/folders gives places: id path client? in_reach:boolean in_home:boolean belongs_to? newest_at? purges_behind:integer
GET /v1/clock is: id=clock right=manage
GET /v1/clock gives: now doubts:array|string
GET /v1/conversations is: id=conversations right=read
GET /v1/conversations takes: workspace=default after:integer[0..4.61168601842739e+18]=0 limit:integer[1..200]=50
GET /v1/conversations gives: conversations:array|object next:integer?
GET /v1/conversations gives conversations: name own_workspace created_at messages:integer persona:object? world:object?
  time:object? follows_story:boolean sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
GET /v1/doctor is: id=doctor right=manage
GET /v1/doctor gives: ok:boolean checks:array|object
GET /v1/doctor gives checks: name ok:boolean detail
GET /v1/episodes is: id=episodes right=read
GET /v1/episodes takes: workspace=default limit:integer[1..1000]=20 offset:integer[0..4.61168601842739e+18]=0
GET /v1/episodes gives: episodes:array|object
GET /v1/episodes gives episodes: id task opened_by opened_at outcome:failure|success?
GET /v1/episodes/show is: id=episodes_show right=read
GET /v1/episodes/show takes: workspace=default episode!
GET /v1/episodes/show gives: id task opened_by opened_at outcome:failure|success? served:array|object notices:array|string
GET /v1/episodes/show gives served: id text status:changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  citations:array|object context:array|string speaker? reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  valid_from valid_to? recorded_at withdrawal:object? replaced_by? claim:object? conflicts:array|object usefulness:object?
  credited:boolean
GET /v1/files/memory-paths is: id=files_memory_paths right=manage
GET /v1/files/memory-paths takes: workspace=default
GET /v1/files/memory-paths gives: paths:array|string
GET /v1/graph/entities is: id=graph_entities right=read
GET /v1/graph/entities takes: workspace=default as_of known_at offset:integer[0..1000000000]=0 limit:integer[1..500]=50
GET /v1/graph/entities gives: entities:array|object total:integer
GET /v1/graph/entities gives entities: name type edges:integer
GET /v1/graph/ontology is: id=graph_ontology right=read
GET /v1/graph/ontology takes: workspace=default known_at limit:integer[1..500]=100
GET /v1/graph/ontology gives: version:integer terms:array|object in_shadow:integer
GET /v1/graph/ontology gives terms: kind:relation|type name stage:active|core|merged|shadow witnesses:integer? version:integer?
  activated_at? merged_into?
GET /v1/hindsight is: id=hindsight right=manage
GET /v1/hindsight gives: name state:behind|current|down|off behind:integer detail held:integer pending:integer is_under_way:boolean
GET /v1/hindsight/plan is: id=hindsight_plan right=manage
GET /v1/hindsight/plan takes: limit:integer[0..10000]=20
GET /v1/hindsight/plan gives: banks:array|object
GET /v1/hindsight/plan gives banks: workspace bank to_send:integer to_remove:integer pending:integer documents:array|object
GET /v1/hindsight/plan gives banks.documents: document_id content timestamp tags:array|string metadata:object
GET /v1/import/limits is: id=import_limits right=manage
GET /v1/import/limits gives: limits:object rules:array|object
GET /v1/import/limits gives limits: text_mib:integer document_mib:integer unzipped_mib:integer parse_seconds:number
  parse_memory_mib:integer
GET /v1/import/limits gives rules: sensitivity:high|low|medium|restricted? domain:personal|private|professional|shared?
  reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript?
  path
GET /v1/journal is: id=journal right=read
GET /v1/journal takes: workspace=default span:day|month|week=day date zone=UTC limit:integer[1..10000]=30
GET /v1/journal gives: span:day|month|week first_day last_day zone finished:boolean summary:array|object summary_pending:boolean
  sections:array|object
GET /v1/journal gives sections: heading:commits|decisions|errors|facts|files|gaps|imports|lessons|notes|preferences|sessions|superseded
  lines:array|object left_out:integer
GET /v1/names/census is: id=names_census right=read
GET /v1/names/census takes: workspace=default
GET /v1/names/census gives: subjects:object keys:object similar_subjects:array|object similar_keys:array|object
GET /v1/names/census gives similar_keys: name other likeness:number
GET /v1/pages is: id=pages right=manage
GET /v1/pages gives: enabled:boolean folder pages:integer lag:integer synced_at? notices:array|string
GET /v1/policy is: id=policy right=manage
GET /v1/policy gives: policy:object overruled:array|string
GET /v1/policy gives policy: retention:object pages:object default_sensitivity:high|low|medium|restricted default_domain:personal|private|professional|shared
  rules:array|object
GET /v1/policy gives policy.retention: session_days:number? restricted_days:number? rejected_days:number?
GET /v1/policy gives policy.pages: enabled:boolean restricted:boolean
GET /v1/projections is: id=projections right=manage
GET /v1/projections gives: projections:array|object
GET /v1/projections gives projections: name state:behind|current|down|off behind:integer detail
GET /v1/provider is: id=provider right=manage
GET /v1/provider gives: provider? paused:boolean outage? tokens_today:integer daily_tokens:integer usage:array|object
GET /v1/provider gives usage: day purpose calls:integer input_tokens:integer output_tokens:integer
GET /v1/review is: id=review right=manage
GET /v1/review takes: workspace=default queue:admission|conflict|new_type|ontology|permission|staleness group offset:integer[0..1000000000]=0
  limit:integer[0..200]=5
GET /v1/review gives: groups:array|object pending_verification:integer
GET /v1/review gives groups: id queue:admission|conflict|new_type|ontology|permission|staleness blocked_by question
  count:integer items:array|object pinned_ids:array|string
GET /v1/safeguards is: id=safeguards right=manage
GET /v1/safeguards gives: configuration:array|object is_stack:boolean off_disk_backup_at? recovery_key_exported:boolean
GET /v1/sessions is: id=sessions right=read
GET /v1/sessions takes: workspace=default session offset:integer[0..1000000000]=0 limit:integer[1..500]=20
GET /v1/sessions gives: sessions:array|object
GET /v1/sessions gives sessions: working_set_id agent agent_session project? goal? started_at last_event_at events:integer
  gaps:integer coverage:full|partial injected:array|string
GET /v1/sources is: id=sources right=manage
GET /v1/sources takes: workspace=default after:integer[0..4.61168601842739e+18]=0 limit:integer[1..5000]=1000
GET /v1/sources gives: sources:array|object next:integer?
GET /v1/sources gives sources: kind:email|file|note|record|session|web_page label location origin_id? client? former_clients:array|string
  root? aliases:array|string snapshot format:conversation|docx|markdown|pdf|text state:missing|present|unavailable
  state_reason? missing_since? revoked:boolean on_hold:boolean edited_at? sensitivity:high|low|medium|restricted
  domain:personal|private|professional|shared reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  chosen:array|string extract:boolean tags:array|string links:array|string file:object? id version:integer recorded_at
GET /v1/sources gives sources.file: path size_bytes:integer modified_at executable:boolean author:agent|owner|session
  writer is_memory:boolean
GET /v1/status is: id=status right=manage
GET /v1/status gives: version format:integer ledger_entries:integer workspaces:array|object jobs:array|object restored_from?
  warnings:array|string reminders:array|string
GET /v1/status gives workspaces: name sources:object memories:integer to_review:integer
GET /v1/status gives jobs: kind:clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider
  state:dead|paused|postponed|running|scheduled|waiting jobs:integer note?
GET /v1/tokens is: id=tokens right=manage
GET /v1/tokens gives: tokens:array|object
GET /v1/tokens gives tokens: id name contract:object revoked:boolean recorded_at
GET /v1/types is: id=types right=manage
GET /v1/types takes: workspace=default
GET /v1/types gives: types:object
GET /v1/whoami is: id=whoami right=read
GET /v1/whoami gives: name contract:object shared_workspaces:array|string has_provider:boolean
GET /v1/whoami gives contract: rights:array|capture|curate|manage|read|work|write workspaces:array|string reads_shared:boolean
  max_sensitivity:high|low|medium|restricted domains:array|personal|private|professional|shared uses:array|audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  names_withheld:boolean
GET /v1/workers is: id=workers right=manage
GET /v1/workers gives: workers:array|object notices:array|string
GET /v1/workers gives workers: name kinds:array|clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider
  running:array|clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider
  committed:integer seen_at notices:array|string
GET /v1/workspaces is: id=workspaces right=curate
GET /v1/workspaces gives: workspaces:array|object
GET /v1/workspaces gives workspaces: name shared:boolean memories:integer
GET /v1/workspaces/show is: id=workspaces_show right=read
GET /v1/workspaces/show takes: workspace=default
GET /v1/workspaces/show gives: name shared:boolean memories:integer
POST /v1/actions/decide is: id=actions_decide right=manage
POST /v1/actions/decide takes: workspace=default idempotency_key id! sha256
POST /v1/actions/decide gives: id use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  content sha256 memories:array|string requested_by state:confirmed|declined|used|waiting
POST /v1/actions/redeem is: id=actions_redeem right=write
POST /v1/actions/redeem takes: workspace=default id! content!
POST /v1/actions/redeem gives: id use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  content sha256 memories:array|string requested_by state:confirmed|declined|used|waiting
POST /v1/actions/request is: id=actions_request right=write
POST /v1/actions/request takes: workspace=default idempotency_key use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  content! memories:array|string
POST /v1/actions/request gives: id use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  content sha256 memories:array|string requested_by state:confirmed|declined|used|waiting
POST /v1/ask is: id=ask right=read
POST /v1/ask takes: workspace=default question! angle:answer|decisions|risks|summary|timeline=answer use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  as_of known_at include_shared:boolean=false
POST /v1/ask gives: state:changed_needs_review|conflicting|current|forbidden|no_evidence|restricted|stale|unavailable
  sentences:array|object memories:array|object withheld:array|string written_by notices:array|string receipt:object?
POST /v1/ask gives sentences: text cites:array|string
POST /v1/ask gives memories: id text status:changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  citations:array|object context:array|string speaker? reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  valid_from valid_to? recorded_at withdrawal:object? replaced_by? claim:object? conflicts:array|object workspace
  score:number engine:graph|hindsight|local|working seems_to_update? usefulness:object? duplicates:array|string
  explanation:object?
POST /v1/ask gives memories.citations: source source_id snapshot locator:object quote
POST /v1/ask gives memories.withdrawal: reason? corrected_by?
POST /v1/ask gives memories.claim: subject key value type confidence:object entities:array|string relations:array|object
  uncertainty? expires_at? superseded_by? merged_into? derived_from:array|string
POST /v1/ask gives memories.claim.confidence: alpha:number beta:number mean:number deviation:number witnesses:integer
POST /v1/ask gives memories.claim.relations: subject predicate object
POST /v1/ask gives memories.conflicts: id text value reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  citations:array|object preferred:boolean rule
POST /v1/ask gives memories.usefulness: successes:integer failures:integer score:number promoted:boolean
POST /v1/ask gives memories.explanation: parts:object signals:object matched:array|string
POST /v1/ask gives receipt: workspace shared:array|string query:object position:integer chain_hash clock contract:object
  ranker embedder? reranker? proposals:array|object results:array|string
POST /v1/ask gives receipt.query: steps:array|object
POST /v1/ask gives receipt.query.steps: step:at|combine|compose|decay|rank|require|resolve|select text? ids:array|string?
  subject? key? type? limit:integer effort:deep|fast engines:array|graph|hindsight|local|working working_set_id?
  statuses:array|changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable? usefulness:boolean
  as_of? known_at? half_life_days:number by:confidence|recency|relevance|reliability how:difference|intersection|union
  other:object budget_tokens:integer
POST /v1/ask gives receipt.proposals: selection:integer engine:graph|hindsight|local|working ids:array|string
POST /v1/backups/create is: id=backups_create right=manage
POST /v1/backups/create takes: directory! new:boolean=false take_over:boolean=false
POST /v1/backups/create gives: id created_at? entries:integer problem? files_copied:integer pruned:integer notices:array|string
POST /v1/backups/list is: id=backups_list right=manage
POST /v1/backups/list takes: directory!
POST /v1/backups/list gives: backups:array|object
POST /v1/backups/list gives backups: id created_at? entries:integer problem?
POST /v1/backups/pull is: id=backups_pull right=manage
POST /v1/backups/pull takes: client! path! holds:object
POST /v1/backups/pull gives: manifest keyring keyring_sha256 standing? standing_sha256? purged:array|string notices:array|string
POST /v1/backups/pull/finish is: id=backups_pull_finish right=manage
POST /v1/backups/pull/finish takes: client! path! position:integer[0..4.61168601842739e+18]! chain_hash!
POST /v1/backups/pull/finish gives: purges_since:integer
POST /v1/backups/pull/objects is: id=backups_pull_objects right=manage
POST /v1/backups/pull/objects takes: names:array|string! offset:integer[0..]=0
POST /v1/backups/pull/objects gives: contents:array|string last_is_cut:boolean
POST /v1/backups/restore is: id=backups_restore right=manage
POST /v1/backups/restore takes: directory! id! confirm!
POST /v1/backups/restore gives: id asked_at restored:object? problem?
POST /v1/backups/restore gives restored: id entries:integer purges_reapplied:integer restrictions_reapplied:integer
  safety_backup? notices:array|string
POST /v1/backups/retire is: id=backups_retire right=manage
POST /v1/backups/retire takes: place! confirm!
POST /v1/backups/retire gives: id path client? in_reach:boolean in_home:boolean belongs_to? newest_at? purges_behind:integer
POST /v1/browse is: id=browse right=manage
POST /v1/browse takes: workspace=default words kind:claim|passage type source_id ended:boolean=false as_of known_at
  offset:integer[0..4.61168601842739e+18]=0 limit:integer[1..200]=25
POST /v1/browse gives: memories:array|object total:integer
POST /v1/capture is: id=capture right=capture
POST /v1/capture takes: events:any|array!
POST /v1/capture gives: events:array|object era
POST /v1/capture gives events: outcome:duplicate|rejected|stored reason? keep_in_era?
POST /v1/capture/fates is: id=capture_fates right=capture
POST /v1/capture/fates takes: events:array|object!
POST /v1/capture/fates takes events: workspace! session! id!
POST /v1/capture/fates gives: fates:array|backed_up|forgotten|held|missing|out_of_reach era
POST /v1/certificate is: id=certificate right=manage
POST /v1/certificate takes: workspace=default purge!
POST /v1/certificate gives: purge target position:integer chain_hash keys_destroyed:integer outstanding:array|string
  issued_at public_key signature
POST /v1/checkpoint is: id=checkpoint right=read
POST /v1/checkpoint takes: since_size:integer[0..9.22337203685478e+18]=0
POST /v1/checkpoint gives: checkpoint:object consistency:array|string restoration:object? era
POST /v1/checkpoint gives restoration: backup entries:integer at_micros:integer signature
POST /v1/citations/open is: id=citations_open right=read
POST /v1/citations/open takes: workspace=default id! around:integer[0..20]=2
POST /v1/citations/open gives: memory:object passages:array|object
POST /v1/classify is: id=classify right=manage
POST /v1/classify takes: workspace=default idempotency_key if_unchanged_since pattern! classes:object!
POST /v1/classify takes classes: sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
  reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
POST /v1/classify gives: sources:array|string
POST /v1/clock/confirm is: id=clock_confirm right=manage
POST /v1/clock/confirm gives: now doubts:array|string
POST /v1/consolidate is: id=consolidate right=curate
POST /v1/consolidate takes: workspace=default dry_run:boolean=false
POST /v1/consolidate gives: folded:array|object promoted:array|object
POST /v1/conversations/add is: id=conversations_add right=write
POST /v1/conversations/add takes: workspace=default idempotency_key conversation! messages:array|object!
POST /v1/conversations/add takes messages: text! role:assistant|system|user=user speaker time
POST /v1/conversations/add gives: memories:array|object superseded:array|object world:object? time:object? notices:array|string
POST /v1/conversations/add gives memories: id text speaker said_at message:integer? type:chatter|event|fact|knowledge|preference
  importance:number subject? judge state:archived|current|superseded superseded_by? citations:array|object score:number?
POST /v1/conversations/add gives world: place ongoing_action characters:array|object last_action_possible:boolean
POST /v1/conversations/add gives world.characters: name position physical_state
POST /v1/conversations/add gives time: day:integer time_of_day:afternoon|dawn|evening|morning|night|noon
POST /v1/conversations/context is: id=conversations_context right=read
POST /v1/conversations/context takes: workspace=default conversation! query budget_tokens:integer[1..1000000]
POST /v1/conversations/context gives: text tokens:integer memories:array|object persona:object? world:object? time:object?
  notices:array|string
POST /v1/conversations/create is: id=conversations_create right=write
POST /v1/conversations/create takes: workspace=default idempotency_key persona:object world:object time:object follows_story:boolean
  sensitivity:high|low|medium|restricted domain:personal|private|professional|shared conversation
POST /v1/conversations/create takes persona: name! description traits:array|string backstory boundaries:array|string
POST /v1/conversations/create takes world: place ongoing_action characters:array|object last_action_possible:boolean=true
POST /v1/conversations/create takes world.characters: name! position physical_state
POST /v1/conversations/create takes time: day:integer[1..1000000000]=1 time_of_day:afternoon|dawn|evening|morning|night|noon=morning
POST /v1/conversations/create gives: name own_workspace created_at messages:integer persona:object? world:object?
  time:object? follows_story:boolean sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
POST /v1/conversations/delete is: id=conversations_delete right=write
POST /v1/conversations/delete takes: workspace=default idempotency_key conversation!
POST /v1/conversations/delete gives: purge target position:integer chain_hash keys_destroyed:integer outstanding:array|string
  issued_at public_key signature
POST /v1/conversations/explain is: id=conversations_explain right=read
POST /v1/conversations/explain takes: workspace=default conversation! id! query
POST /v1/conversations/explain gives: memory:object reason recency:number score_parts:object supersedes:array|string
  consolidated_from:array|string consolidated_into:array|string
POST /v1/conversations/load is: id=conversations_load right=write
POST /v1/conversations/load takes: workspace=default idempotency_key conversation! saved:object! continues:boolean=false
POST /v1/conversations/load takes saved: persona:object world:object time:object follows_story:boolean sensitivity:high|low|medium|restricted
  domain:personal|private|professional|shared format:1! messages:array|object! knowledge:array|object
POST /v1/conversations/load takes saved.messages: role:assistant|system|user! speaker! time! parts:array|object!
POST /v1/conversations/load takes saved.messages.parts: type:chatter|event|fact|knowledge|preference! importance:number[0..1]!
  subject judge! id! text! valid_to superseded_by
POST /v1/conversations/load takes saved.knowledge: text! cites:array|string! judge!
POST /v1/conversations/load gives: name own_workspace created_at messages:integer persona:object? world:object?
  time:object? follows_story:boolean sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
POST /v1/conversations/load gives persona: name description traits:array|string backstory boundaries:array|string
POST /v1/conversations/memories is: id=conversations_memories right=read
POST /v1/conversations/memories takes: workspace=default conversation! type:chatter|event|fact|knowledge|preference
  state:archived|current|superseded offset:integer[0..4.61168601842739e+18]=0 limit:integer[1..200]=50
POST /v1/conversations/memories gives: memories:array|object next:integer? notices:array|string
POST /v1/conversations/recall is: id=conversations_recall right=read
POST /v1/conversations/recall takes: workspace=default conversation! query! limit:integer[1..200]=10
POST /v1/conversations/recall gives: memories:array|object next:integer? notices:array|string
POST /v1/conversations/remember is: id=conversations_remember right=write
POST /v1/conversations/remember takes: workspace=default idempotency_key conversation! text! subject type:event|fact|preference=fact
  importance:number[0..1]=0.9
POST /v1/conversations/remember gives: memories:array|object superseded:array|object world:object? time:object?
  notices:array|string
POST /v1/conversations/save is: id=conversations_save right=read
POST /v1/conversations/save takes: workspace=default conversation!
POST /v1/conversations/save gives: persona:object? world:object? time:object? follows_story:boolean? sensitivity:high|low|medium|restricted?
  domain:personal|private|professional|shared? format:1 messages:array|object knowledge:array|object
POST /v1/conversations/save gives messages: role:assistant|system|user speaker time parts:array|object
POST /v1/conversations/save gives messages.parts: type:chatter|event|fact|knowledge|preference importance:number
  subject? judge id text valid_to? superseded_by?
POST /v1/conversations/save gives knowledge: text cites:array|string judge
POST /v1/conversations/show is: id=conversations_show right=read
POST /v1/conversations/show takes: workspace=default conversation!
POST /v1/conversations/show gives: name own_workspace created_at messages:integer persona:object? world:object?
  time:object? follows_story:boolean sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
POST /v1/conversations/update is: id=conversations_update right=write
POST /v1/conversations/update takes: workspace=default idempotency_key conversation! persona:object world:object
  time:object follows_story:boolean
POST /v1/conversations/update gives: name own_workspace created_at messages:integer persona:object? world:object?
  time:object? follows_story:boolean sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
POST /v1/correct is: id=correct right=manage
POST /v1/correct takes: workspace=default idempotency_key if_unchanged_since valid_from valid_to utc_offset_minutes:integer[-1440..1440]=0
  id! value text reason
POST /v1/correct gives: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string
POST /v1/derive is: id=derive right=write
POST /v1/derive takes: workspace=default idempotency_key query:object! text! subject! key! value! type=fact
POST /v1/derive gives: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string
POST /v1/discover is: id=discover right=capture
POST /v1/discover takes: workspace=default project! stack:array|string layout:array|string conventions:array|string
POST /v1/discover gives: created:boolean memories:array|object notices:array|string
POST /v1/dream is: id=dream right=write
POST /v1/dream takes: workspace=default idempotency_key
POST /v1/dream gives: claims:array|object notices:array|string
POST /v1/dream gives claims: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string text derived_from:array|string
POST /v1/episodes/open is: id=episodes_open right=write
POST /v1/episodes/open takes: workspace=default idempotency_key task!
POST /v1/episodes/open gives: id task opened_by opened_at outcome:failure|success?
POST /v1/episodes/report is: id=episodes_report right=write
POST /v1/episodes/report takes: workspace=default idempotency_key episode! outcome:failure|success! used:array|string
POST /v1/episodes/report gives: id task opened_by opened_at outcome:failure|success? served:array|object notices:array|string
POST /v1/expire is: id=expire right=manage
POST /v1/expire takes: dry_run:boolean=false
POST /v1/expire gives: dry_run:boolean workspaces:array|object
POST /v1/expire gives workspaces: workspace snapshots:integer events:integer rejected:integer certificate:object?
POST /v1/expire gives workspaces.certificate: purge target position:integer chain_hash keys_destroyed:integer outstanding:array|string
  issued_at public_key signature
POST /v1/export/claims is: id=export_claims right=manage
POST /v1/export/claims takes: entries:integer[0..4.61168601842739e+18]! with_secrets:boolean=false after:integer[0..4.61168601842739e+18]=0
  workspace!
POST /v1/export/claims gives: claims:array|object next:integer?
POST /v1/export/claims gives claims: id kind:claim|passage text subject? key? value? speaker? valid_from valid_to?
  recorded_at marks:array|string citations:array|object
POST /v1/export/claims gives claims.citations: source source_id snapshot locator:object quotes:array|string
POST /v1/export/entries is: id=export_entries right=manage
POST /v1/export/entries takes: entries:integer[0..4.61168601842739e+18]! with_secrets:boolean=false after:integer[0..4.61168601842739e+18]=0
POST /v1/export/entries gives: entries:array|object
POST /v1/export/entries gives entries: position:integer recorded_at kind subject workspace? parent? record:object?
  absent:left_out|purged?
POST /v1/export/load is: id=export_load right=manage
POST /v1/export/load takes: manifest:object! upload! bars:array|object
POST /v1/export/load takes manifest: format:memvault export=memvault_export version:integer=1 entries:integer[0..4.61168601842739e+18]!
  checksums_sha256! public_key! signature
POST /v1/export/load takes bars: workspace! id!
POST /v1/export/load gives: entries:integer public_key was_loaded_before:boolean lacks_bars:boolean
POST /v1/export/load/check is: id=export_load_check right=manage
POST /v1/export/load/check takes: manifest:object!
POST /v1/export/load/check gives: is_loaded:boolean
POST /v1/export/load/part is: id=export_load_part right=manage
POST /v1/export/load/part takes: upload! number:integer[0..4.61168601842739e+18]! content!
POST /v1/export/manifest is: id=export_manifest right=manage
POST /v1/export/manifest takes: entries:integer[0..4.61168601842739e+18]! checksums_sha256!
POST /v1/export/manifest gives: format:memvault export version:integer entries:integer checksums_sha256 public_key
  signature
POST /v1/export/piece is: id=export_piece right=manage
POST /v1/export/piece takes: entries:integer[0..4.61168601842739e+18]! with_secrets:boolean=false source! sha256!
  reader offset:integer[0..4.61168601842739e+18]=0
POST /v1/export/piece gives: content is_last:boolean
POST /v1/export/sources is: id=export_sources right=manage
POST /v1/export/sources takes: entries:integer[0..4.61168601842739e+18]! with_secrets:boolean=false after:integer[0..4.61168601842739e+18]=0
  workspace!
POST /v1/export/sources gives: sources:array|object next:integer?
POST /v1/export/sources gives sources: id source:object snapshots:array|object passages:array|object
POST /v1/export/sources gives sources.source: kind:email|file|note|record|session|web_page label location origin_id?
  client? former_clients:array|string root? aliases:array|string snapshot format:conversation|docx|markdown|pdf|text
  state:missing|present|unavailable state_reason? missing_since? revoked:boolean on_hold:boolean edited_at? sensitivity:high|low|medium|restricted
  domain:personal|private|professional|shared reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  chosen:array|string extract:boolean tags:array|string links:array|string file:object?
POST /v1/export/sources gives sources.snapshots: sha256 format:conversation|docx|markdown|pdf|text readings:object
  stored_as?
POST /v1/export/start is: id=export_start right=manage
POST /v1/export/start gives: entries:integer public_key workspaces:array|string state:object damage? bars:array|object
POST /v1/export/start gives state: id_keys:object embedder? journal_zone? paused:array|clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider
  jobs:array|object
POST /v1/export/start gives state.id_keys: names snapshots
POST /v1/export/start gives state.jobs: kind:clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider
  workspace positions:array|integer priority:0|10|20|5 due_at?
POST /v1/export/start gives bars: workspace id
POST /v1/files/list is: id=files_list right=read
POST /v1/files/list takes: workspace=default path=/ recursive:boolean=false unless_position:integer[0..4.61168601842739e+18]
POST /v1/files/list gives: entries:array|object position:integer last_purge:integer
POST /v1/files/make-folder is: id=files_make_folder right=write
POST /v1/files/make-folder takes: workspace=default idempotency_key path! exist_ok:boolean=false
POST /v1/files/memory-paths/set is: id=files_memory_paths_set right=manage
POST /v1/files/memory-paths/set takes: workspace=default idempotency_key paths:array|string!
POST /v1/files/memory-paths/set gives: paths:array|string
POST /v1/files/move is: id=files_move right=write
POST /v1/files/move takes: workspace=default idempotency_key path! to! replace:boolean=true
POST /v1/files/read is: id=files_read right=read
POST /v1/files/read takes: workspace=default path=/ with_memories:boolean=false
POST /v1/files/read gives: file:object content is_masked:boolean memories:object
POST /v1/files/read gives file: path kind:file|folder size_bytes:integer modified_at? sha256? source_id? executable:boolean
  read_only:boolean is_memory:boolean
POST /v1/files/remove is: id=files_remove right=write
POST /v1/files/remove takes: workspace=default idempotency_key path! recursive:boolean=false replaces:array|string
POST /v1/files/search is: id=files_search right=read
POST /v1/files/search takes: workspace=default path=/ query! limit:integer[1..200]=10
POST /v1/files/search gives: matches:array|object notices:array|string
POST /v1/files/search gives matches: path line:integer text passage locator:object memory_id score:number
POST /v1/files/stat is: id=files_stat right=read
POST /v1/files/stat takes: workspace=default path=/
POST /v1/files/stat gives: path kind:file|folder size_bytes:integer modified_at? sha256? source_id? executable:boolean
  read_only:boolean is_memory:boolean
POST /v1/files/write is: id=files_write right=write
POST /v1/files/write takes: workspace=default idempotency_key path! content! replaces:array|string seen_position:integer[0..4.61168601842739e+18]
  modified_at executable:boolean let_in:boolean=false as_agent:boolean=false
POST /v1/files/write gives: file:object is_conflict:boolean notices:array|string
POST /v1/forget is: id=forget right=manage
POST /v1/forget takes: workspace=default idempotency_key target! confirm! plan
POST /v1/forget gives: purge target position:integer chain_hash keys_destroyed:integer outstanding:array|string
  issued_at public_key signature
POST /v1/forget/plan is: id=forget_plan right=manage
POST /v1/forget/plan takes: workspace=default target!
POST /v1/forget/plan gives: id name sources:integer memories:integer snapshots:integer events:integer episodes:integer
  reissued:integer same_bytes:array|string on_hold:array|string copies:array|object remaining:array|string digest
POST /v1/graph/explain is: id=graph_explain right=read
POST /v1/graph/explain takes: workspace=default as_of known_at edges:array|string!
POST /v1/graph/explain gives: entities:array|object edges:array|object holds:boolean valid_from? valid_to? status:changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  confidence:number?
POST /v1/graph/explain gives edges: id subject:object predicate relation object:object hop:integer memory:object
  attestation:object?
POST /v1/graph/neighbours is: id=graph_neighbours right=read
POST /v1/graph/neighbours takes: workspace=default as_of known_at entity! hops:integer[1..5]=3 relations:array|string
  offset:integer[0..1000000000]=0 limit:integer[1..500]=50
POST /v1/graph/neighbours gives: entity:object? edges:array|object total:integer engine:embedded|graphd
POST /v1/graph/paths is: id=graph_paths right=read
POST /v1/graph/paths takes: workspace=default as_of known_at start! goal! hops:integer[1..5]=3 relations:array|string
  limit:integer[1..50]=5
POST /v1/graph/paths gives: paths:array|object engine:embedded|graphd
POST /v1/graph/paths gives paths: entities:array|object edges:array|object holds:boolean valid_from? valid_to? status:changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  confidence:number?
POST /v1/graph/rename is: id=graph_rename right=curate
POST /v1/graph/rename takes: workspace=default idempotency_key kind:relation|type=relation name! target!
POST /v1/graph/rename gives: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
POST /v1/graph/timeline is: id=graph_timeline right=read
POST /v1/graph/timeline takes: workspace=default entity! known_at relations:array|string offset:integer[0..1000000000]=0
  limit:integer[1..500]=50
POST /v1/graph/timeline gives: entity:object? edges:array|object total:integer engine:embedded|graphd
POST /v1/graph/timeline gives entity: name type
POST /v1/hindsight/sync is: id=hindsight_sync right=manage
POST /v1/hindsight/sync takes: start:last_step|listing|nothing=last_step
POST /v1/hindsight/sync gives: name state:behind|current|down|off behind:integer detail held:integer pending:integer
  is_under_way:boolean
POST /v1/history is: id=history right=read
POST /v1/history takes: workspace=default id subject key known_at
POST /v1/history gives: memories:array|object
POST /v1/hold is: id=hold right=manage
POST /v1/hold takes: workspace=default idempotency_key if_unchanged_since source! held:boolean=true
POST /v1/hold gives: id revoked:boolean on_hold:boolean copies:array|object
POST /v1/hold gives copies: kind:claim|event|file|passage source text
POST /v1/import/commit is: id=import_commit right=manage
POST /v1/import/commit takes: workspace=default idempotency_key import_id! provenance:object files:array|object
  absent:array|object
POST /v1/import/commit takes provenance: sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
  reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  kind:email|file|note|record|session|web_page owner reason let_in:boolean=false extract:boolean
POST /v1/import/commit takes files: source_id source_version:integer[0..4.61168601842739e+18] least:object origin_id
  reread:boolean=false location! client root label! aliases:array|string format:conversation|docx|markdown|pdf|text!
  sha256!
POST /v1/import/commit takes absent: source_id! source_version:integer[0..4.61168601842739e+18] state:missing|unavailable!
  reason
POST /v1/import/commit gives: files:array|object
POST /v1/import/commit gives files: outcome:committed|forgotten|not_staged|overtaken|unchanged|withheld source_id?
  passages_added:integer passages_ended:integer
POST /v1/import/describe is: id=import_describe right=manage
POST /v1/import/describe takes: workspace=default idempotency_key import_id! provenance:object files:array|object
  absent:array|object
POST /v1/import/describe gives: files:array|object
POST /v1/import/describe gives files: sensitivity:high|low|medium|restricted? domain:personal|private|professional|shared?
  reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript?
  to_provider:boolean outcome:committed|forgotten|not_staged|overtaken|unchanged|withheld? kept_sha256? reasons:array|string
POST /v1/import/discard is: id=import_discard right=manage
POST /v1/import/discard takes: files:array|object!
POST /v1/import/discard takes files: sha256! format:conversation|docx|markdown|pdf|text!
POST /v1/import/estimate is: id=import_estimate right=manage
POST /v1/import/estimate takes: workspace=default idempotency_key import_id! provenance:object files:array|object
  absent:array|object
POST /v1/import/estimate gives: provider? passages:integer calls:integer tokens:integer restricted_files:integer
POST /v1/import/screen is: id=import_screen right=manage
POST /v1/import/screen takes: workspace=default idempotency_key import_id! provenance:object files:array|object
  absent:array|object
POST /v1/import/screen gives: forgotten:array|boolean
POST /v1/import/stage is: id=import_stage right=manage
POST /v1/import/stage takes: format:conversation|docx|markdown|pdf|text!
POST /v1/import/stage gives: sha256 passages:integer secret_count:integer secrets:array|object warnings:array|string
  flags:array|conflict|edited_on_both_sides|financial|instructs_agent|legal|manual|medical|new_type|permission_risk|restricted|self_attested|supported|temporary|uncertain|unsupported
POST /v1/import/stage gives secrets: kind where masked
POST /v1/inject is: id=inject right=manage
POST /v1/inject takes: workspace=default idempotency_key text! meeting:boolean=false sensitivity:high|low|medium|restricted
POST /v1/inject gives: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string
POST /v1/inspect is: id=inspect right=read
POST /v1/inspect takes: workspace=default id!
POST /v1/inspect gives: memory:object versions:array|object admission:admitted|discarded|pending_verification|quarantined|rejected|settled?
  attestations:array|object public_key derivation:object? dependants:array|string
POST /v1/inspect gives memory: id text status:changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  citations:array|object context:array|string speaker? reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  valid_from valid_to? recorded_at withdrawal:object? replaced_by? claim:object? conflicts:array|object
POST /v1/inspect gives attestations: memory claim_sha256 evidence_sha256 signals:object? policy? models:array|string
  outcome:activate_ttl|auto_activate|discard|quarantine reasons:array|conflict|edited_on_both_sides|financial|instructs_agent|legal|manual|medical|new_type|permission_risk|restricted|self_attested|supported|temporary|uncertain|unsupported
  decided_by decided_at signature
POST /v1/inspect gives attestations.signals: verification:object restricted:boolean conflict:boolean self_attested:boolean
  new_type:boolean temporary:boolean manual:boolean
POST /v1/inspect gives attestations.signals.verification: support:number verifier mismatches:array|hedge|name|negation|number|question|quote|speaker|subject|superseded|value
  risks:array|conflict|edited_on_both_sides|financial|instructs_agent|legal|manual|medical|new_type|permission_risk|restricted|self_attested|supported|temporary|uncertain|unsupported
POST /v1/jobs/run is: id=jobs_run right=manage
POST /v1/jobs/run takes: workspace kinds:array|clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider=["embed","extract","clean_up","distil","label","link","compare","summarise","verify","verify_by_provider","recheck","revalidate"]
  seconds:number[0..60]=2 retry:boolean=false source
POST /v1/jobs/run gives: remaining:integer notices:array|string
POST /v1/mend is: id=mend right=manage
POST /v1/mend takes: directory give_up
POST /v1/mend gives: ok:boolean entries:integer keys:integer files:integer jobs:integer reindexed:boolean unmended:array|object
  withheld:array|string give_up? given_up:boolean notices:array|string
POST /v1/mend gives unmended: what problem
POST /v1/names/alias is: id=names_alias right=manage
POST /v1/names/alias takes: workspace=default idempotency_key name! target! of_key:boolean=false
POST /v1/names/alias gives: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
POST /v1/names/cardinality is: id=names_cardinality right=curate
POST /v1/names/cardinality takes: workspace=default idempotency_key key! cardinality:multi|single!
POST /v1/names/cardinality gives: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
POST /v1/names/decide is: id=names_decide right=manage
POST /v1/names/decide takes: workspace=default idempotency_key id! state:dismissed|proposed|ratified|reverted=ratified
  name
POST /v1/names/decide gives: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
POST /v1/names/reconcile is: id=names_reconcile right=read
POST /v1/names/reconcile takes: workspace=default subject! key
POST /v1/names/reconcile gives: subject:object key:object?
POST /v1/names/reconcile gives key: match:new|reuse|uncertain name similar:array|string
POST /v1/pages/edit is: id=pages_edit right=manage
POST /v1/pages/edit takes: restricted:boolean=false path! page! text! marks:array|string
POST /v1/pages/edit gives: taken:array|object notices:array|string holds_purged:boolean
POST /v1/pages/edit gives taken: path effect:corrected|imported|noted|to_review workspace id
POST /v1/pages/fetch is: id=pages_fetch right=manage
POST /v1/pages/fetch takes: restricted:boolean=false paths:array|string! cursor
POST /v1/pages/fetch gives: pages:array|object
POST /v1/pages/fetch gives pages: path stamp text marks:array|string
POST /v1/pages/keep-file is: id=pages_keep_file right=manage
POST /v1/pages/keep-file takes: path! sha256! former_path
POST /v1/pages/keep-file gives: taken:array|object notices:array|string holds_purged:boolean
POST /v1/pages/list is: id=pages_list right=manage
POST /v1/pages/list takes: restricted:boolean=false known for_home:boolean=false
POST /v1/pages/list gives: vault cursor contents:object?
POST /v1/pages/list gives contents: position:integer withheld stamps:object
POST /v1/pages/resync is: id=pages_resync right=manage
POST /v1/pages/resync gives: folder pages:integer written:integer removed:integer remaining:integer is_cleared:boolean
  taken:array|object notices:array|string
POST /v1/passes/create is: id=passes_create right=manage
POST /v1/passes/create takes: once:boolean=false
POST /v1/passes/create gives: secret expires_at
POST /v1/passes/end is: id=passes_end right=manage
POST /v1/passes/end takes: secret!
POST /v1/policy/set is: id=policy_set right=manage
POST /v1/policy/set takes: values:object rules:array|object lift:array|string
POST /v1/policy/set takes rules: sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
  reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  path!
POST /v1/policy/set gives: policy:object overruled:array|string
POST /v1/projections/resync is: id=projections_resync right=manage
POST /v1/projections/resync takes: name!
POST /v1/projections/resync gives: name state:behind|current|down|off behind:integer detail
POST /v1/prove is: id=prove right=manage
POST /v1/prove takes: workspace=default question! angle:answer|decisions|risks|summary|timeline=answer use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  as_of known_at include_shared:boolean=false snapshots:boolean=true
POST /v1/prove gives: format:memvault proof 1 question as_of known_at state:changed_needs_review|conflicting|current|forbidden|no_evidence|restricted|stale|unavailable
  sentences:array|object memories:array|object snapshots:array|object checkpoint:object signature
POST /v1/prove gives memories: id text citations:array|object entry:object attestations:array|object
POST /v1/prove gives memories.entry: position:integer recorded_at:integer kind subject workspace? parent? replaces:integer?
  write_key? previous_hash sealed key inclusion:array|string
POST /v1/prove gives snapshots: source_id sha256 entry:object? content? text? left_out?
POST /v1/prove gives checkpoint: size:integer root public_key signature
POST /v1/provider/pause is: id=provider_pause right=manage
POST /v1/provider/pause takes: paused:boolean!
POST /v1/provider/pause gives: provider? paused:boolean outage? tokens_today:integer daily_tokens:integer usage:array|object
POST /v1/query is: id=query right=read
POST /v1/query takes: workspace=default query:object! explain:boolean=false use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  include_shared:boolean=false episode
POST /v1/query takes query: steps:array|object!
POST /v1/query takes query.steps: step:at|combine|compose|decay|rank|require|resolve|select=select text ids:array|string
  subject key type limit:integer[1..200]=200 effort:deep|fast=fast engines:array|graph|hindsight|local|working=["local"]
  working_set_id statuses:array|changed|conflicting|do_not_use|fresh|historical_only|needs_review|stale|unavailable
  usefulness:boolean=true as_of known_at half_life_days:number[0.001..1000000] by:confidence|recency|relevance|reliability
  how:difference|intersection|union other:object budget_tokens:integer[0..]
POST /v1/query gives: state:changed_needs_review|conflicting|current|forbidden|no_evidence|restricted|stale|unavailable
  results:array|object notices:array|string engines:array|object unmentioned:array|string? considered:array|object?
  withheld:array|string receipt:object
POST /v1/query gives engines: engine:graph|hindsight|local|working outcome:answered|failed|late|resting|skipped
  proposed:integer detail
POST /v1/query gives considered: id text verdict:left_out|merged|served reason
POST /v1/readers is: id=readers right=manage
POST /v1/readers takes: workspace=default id!
POST /v1/readers gives: readers:array|object
POST /v1/readers gives readers: name times:integer first last
POST /v1/rebuild is: id=rebuild right=manage
POST /v1/rebuild gives: workspaces:integer memories:integer
POST /v1/recall is: id=recall right=read
POST /v1/recall takes: workspace=default query! limit:integer[1..200]=10 effort:deep|fast=fast as_of known_at type
  half_life_days:number[0.001..1000000] budget_tokens:integer[0..] explain:boolean=false use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  include_shared:boolean=false engines:array|graph|hindsight|local|working working_set_id episode usefulness:boolean=true
POST /v1/recall gives: state:changed_needs_review|conflicting|current|forbidden|no_evidence|restricted|stale|unavailable
  results:array|object notices:array|string engines:array|object unmentioned:array|string? considered:array|object?
  withheld:array|string receipt:object
POST /v1/remember is: id=remember right=write
POST /v1/remember takes: workspace=default idempotency_key valid_from valid_to utc_offset_minutes:integer[-1440..1440]=0
  text! subject key value type=fact said_at cites quote as_agent:boolean=false session replaces:array|string reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  sensitivity:high|low|medium|restricted domain:personal|private|professional|shared
POST /v1/remember gives: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string
POST /v1/replacements is: id=replacements right=manage
POST /v1/replacements takes: workspace=default idempotency_key id! confirmed:boolean! by
POST /v1/replacements gives: id kind:cardinality|key_alias|split|subject_alias|type|update name target claims:array|string
  state:dismissed|proposed|ratified|reverted score:number why
POST /v1/replay is: id=replay right=read
POST /v1/replay takes: receipt:object id workspace=default
POST /v1/replay takes receipt: workspace! shared:array|string query:object! position:integer[0..4.61168601842739e+18]!
  chain_hash! clock! contract:object! ranker! embedder reranker proposals:array|object results:array|string!
POST /v1/replay takes receipt.contract: rights:array|capture|curate|manage|read|work|write workspaces:array|string
  reads_shared:boolean=false max_sensitivity:high|low|medium|restricted=low domains:array|personal|private|professional|shared
  uses:array|audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  names_withheld:boolean=false
POST /v1/replay takes receipt.proposals: selection:integer[0..4.61168601842739e+18]! engine:graph|hindsight|local|working!
  ids:array|string!
POST /v1/replay gives: outcome:exact|integrity_unknown|mismatch|missing_inputs|unavailable_models detail results:array|object
POST /v1/retract is: id=retract right=manage
POST /v1/retract takes: workspace=default idempotency_key if_unchanged_since id! reason
POST /v1/retract gives: outcome:admitted|pending_verification|rejected|waiting id reasons:array|string memories:array|object
  superseded:array|object notices:array|string
POST /v1/review/decide is: id=review_decide right=manage
POST /v1/review/decide takes: workspace=default idempotency_key verdict:approve|edit|reject! ids:array|string! text
  subject key value type
POST /v1/review/decide gives: decided:array|string
POST /v1/revoke is: id=revoke right=manage
POST /v1/revoke takes: workspace=default idempotency_key if_unchanged_since target! revoked:boolean=true
POST /v1/revoke gives: id revoked:boolean on_hold:boolean copies:array|object
POST /v1/sessions/context is: id=sessions_context right=capture
POST /v1/sessions/context takes: workspace=default session! agent! occasion:compaction|prompt|start! prompt
POST /v1/sessions/context gives: text offline_text working_set_id project_is_new:boolean warnings:array|string era?
POST /v1/sessions/offload is: id=sessions_offload right=capture
POST /v1/sessions/offload takes: event:object!
POST /v1/sessions/offload takes event: id! workspace! session! agent! kind:compaction|end|file_change|gap|prompt|reply|rewind|start|tool!
  time! via:app_server|history|hook=hook text cut_chars:integer[0..]=0 tool command failed:boolean=false files:array|string
  directory project client undone:boolean=false undone_as_of undoes_from
POST /v1/sessions/offload gives: receipt
POST /v1/sources/diff is: id=sources_diff right=manage
POST /v1/sources/diff takes: workspace=default source! snapshot earlier! offset:integer[0..4.61168601842739e+18]=0
  limit:integer[1..5000]=400
POST /v1/sources/diff gives: lines:array|object total:integer
POST /v1/sources/diff gives lines: change:added|removed|same|skipped earlier:integer? later:integer? text
POST /v1/sources/draw-page is: id=sources_draw_page right=manage
POST /v1/sources/draw-page takes: workspace=default source! snapshot page:integer[1..1000000]! quotes:array|string
POST /v1/sources/draw-page gives: png
POST /v1/sources/find is: id=sources_find right=manage
POST /v1/sources/find takes: workspace=default label standing:missing|on_hold|present|revoked|unavailable offset:integer[0..4.61168601842739e+18]=0
  limit:integer[0..500]=50
POST /v1/sources/find gives: sources:array|object total:integer counts:object
POST /v1/sources/original is: id=sources_original right=manage
POST /v1/sources/original takes: workspace=default source! snapshot
POST /v1/sources/read is: id=sources_read right=manage
POST /v1/sources/read takes: workspace=default source! snapshot cited:array|object offset:integer[0..4.61168601842739e+18]
  limit:integer[1..1000]=200
POST /v1/sources/read takes cited: locator:object! quote!
POST /v1/sources/read takes cited.locator: lines:array page:integer section message
POST /v1/sources/read gives: source:object snapshot:object blocks:array|object offset:integer total:integer
POST /v1/sources/read gives snapshot: sha256 size_bytes:integer format:conversation|docx|markdown|pdf|text reader
  previous? label owner reason? import_id? warnings:array|string stands_for:array|string recorded_at
POST /v1/sources/read gives blocks: locator:object speaker? pieces:array|object
POST /v1/sources/read gives blocks.locator: lines:array? page:integer? section? message?
POST /v1/sources/read gives blocks.pieces: text marked:boolean
POST /v1/sources/show is: id=sources_show right=manage
POST /v1/sources/show takes: workspace=default source!
POST /v1/sources/show gives: source:object snapshots:array|object passages:integer
POST /v1/summarize is: id=summarize right=write
POST /v1/summarize takes: workspace=default idempotency_key topic!
POST /v1/summarize gives: claims:array|object notices:array|string
POST /v1/tokens/create is: id=tokens_create right=manage
POST /v1/tokens/create takes: name! owner:boolean=false agent:boolean=false worker:boolean=false workspaces:array|string
  role:calendar|coding|email|reader=reader max_sensitivity:high|low|medium|restricted domains:array|personal|private|professional|shared
  uses:array|audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  write:boolean=false curate:boolean=false
POST /v1/tokens/create gives: id name contract:object revoked:boolean recorded_at token
POST /v1/tokens/revoke is: id=tokens_revoke right=manage
POST /v1/tokens/revoke takes: name!
POST /v1/tokens/revoke gives: id name contract:object revoked:boolean recorded_at
POST /v1/types/stage is: id=types_stage right=manage
POST /v1/types/stage takes: workspace=default idempotency_key type! stage:candidate|deprecated|experimental|stable!
POST /v1/types/stage gives: types:object
POST /v1/verify is: id=verify right=manage
POST /v1/verify gives: ok:boolean entries:integer snapshots:integer citations:integer damage:array|object
POST /v1/work/beat is: id=work_beat right=work
POST /v1/work/beat takes: worker:object! leases:array|string leaving:boolean=false
POST /v1/work/beat takes worker: name! version! embedder provider reaches_broker:boolean=true
POST /v1/work/beat gives: next_in_seconds:number notices:array|string
POST /v1/work/finish is: id=work_finish right=work
POST /v1/work/finish takes: lease! outcome:object|string!
POST /v1/work/finish takes outcome: fault:job|provider|worker! cause! retry_after
POST /v1/work/finish gives: committed:boolean
POST /v1/work/lease is: id=work_lease right=work
POST /v1/work/lease takes: worker:object! lane:local|provider|reading!
POST /v1/work/lease gives: lease:object?
POST /v1/work/lease gives lease: id job:integer? kind:clean_up|compare|distil|embed|extract|label|link|recheck|revalidate|summarise|verify|verify_by_provider?
  purpose task
POST /v1/work/reserve is: id=work_reserve right=work
POST /v1/work/reserve takes: lease! tokens:integer[0..100000000]!
POST /v1/work/settle is: id=work_settle right=work
POST /v1/work/settle takes: lease! input_tokens:integer[0..100000000]! output_tokens:integer[0..100000000]!
POST /v1/working/map is: id=working_map right=read
POST /v1/working/map takes: workspace=default working_set_id!
POST /v1/working/map gives: text
POST /v1/working/open is: id=working_open right=read
POST /v1/working/open takes: workspace=default working_set_id! event! offset:integer[0..1000000000]=0
POST /v1/working/open gives: id kind:compaction|end|file_change|gap|prompt|reply|rewind|start|tool time tool? command?
  failed:boolean pinned:boolean tokens:integer text offset:integer next_offset:integer?
POST /v1/working/pin is: id=working_pin right=capture
POST /v1/working/pin takes: workspace=default working_set_id! event! pinned:boolean=true
POST /v1/working/pin gives: id kind:compaction|end|file_change|gap|prompt|reply|rewind|start|tool time tool? command?
  failed:boolean pinned:boolean tokens:integer text offset:integer next_offset:integer?
POST /v1/working/search is: id=working_search right=read
POST /v1/working/search takes: workspace=default working_set_id! query offset:integer[0..1000000000]=0 limit:integer[1..50]=8
POST /v1/working/search gives: events:array|object next_offset:integer? tokens:integer
POST /v1/working/search gives events: id kind:compaction|end|file_change|gap|prompt|reply|rewind|start|tool time
  tool? command? failed:boolean pinned:boolean tokens:integer text offset:integer next_offset:integer?
POST /v1/workspaces/share is: id=workspaces_share right=manage
POST /v1/workspaces/share takes: workspace=default idempotency_key shared:boolean=true
POST /v1/workspaces/share gives: name shared:boolean memories:integer
