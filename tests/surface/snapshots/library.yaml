# Written by `make reference`. tools/surface/promises.py says how to read it.
Conversations: ''
Conversations.__aenter__ is: async=True
Conversations.__enter__: ''
Conversations.__init__ at: home
Conversations.__init__ takes: home workspace url token
Conversations.add is: async=True
Conversations.add at: name text
Conversations.add takes: name! text! role=user speaker time idempotency_key
Conversations.add_many is: async=True
Conversations.add_many at: name messages
Conversations.add_many takes: name! messages! idempotency_key
Conversations.close: ''
Conversations.context is: async=True
Conversations.context at: name query
Conversations.context takes: name! query budget_tokens
Conversations.create is: async=True
Conversations.create at: name
Conversations.create takes: name idempotency_key persona world time follows_story sensitivity domain
Conversations.delete is: async=True
Conversations.delete at: name
Conversations.delete takes: name! idempotency_key
Conversations.explain is: async=True
Conversations.explain at: name id
Conversations.explain takes: name! id! query
Conversations.list is: async=True
Conversations.load is: async=True
Conversations.load at: name saved
Conversations.load takes: name! saved!
Conversations.memories is: async=True
Conversations.memories at: name
Conversations.memories takes: name! type state offset=0 limit=50
Conversations.recall is: async=True
Conversations.recall at: name query
Conversations.recall takes: name! query! limit=10
Conversations.remember is: async=True
Conversations.remember at: name text
Conversations.remember takes: name! text! idempotency_key subject type=fact importance=0.9
Conversations.save is: async=True
Conversations.save at: name
Conversations.save takes: name!
Conversations.show is: async=True
Conversations.show at: name
Conversations.show takes: name!
Conversations.update is: async=True
Conversations.update at: name
Conversations.update takes: name! idempotency_key persona world time follows_story
ImportPlan gives: workspace files plan_format id client origin origin_id reread extraction provenance mass_disappearance
  counts writes
ImportPlan.load at: path
ImportPlan.load takes: path!
ImportPlan.save at: path
ImportPlan.save takes: path!
ImportReport gives: workspace files passages_added passages_ended notices counts refused
MemvaultError gives: code:damaged|failed|forbidden|invalid_input|newer_format|not_found|too_large|unauthenticated|unavailable|unreadable|wrong_key
Query gives: steps is_deep size
Query.at takes: as_of known_at
Query.combine at: other how
Query.combine takes: other! how=union
Query.compose at: budget_tokens
Query.compose takes: budget_tokens!
Query.decay at: half_life_days
Query.decay takes: half_life_days!
Query.rank at: by
Query.rank takes: by!
Query.resolve: ''
Query.select at: text
Query.select takes: text subject key type limit=200
Receipt gives: workspace shared query position chain_hash clock contract ranker embedder reranker proposals results
Shell gives: tool tool_description
Shell.exec is: async=True
Shell.exec at: command
Shell.exec takes: command!
Shell.run at: command
Shell.run takes: command!
Shell.run() gives: stdout stderr exit_code changes unsaved memory_ids
Vault: ''
Vault.__enter__: ''
Vault.__init__ at: home
Vault.__init__ takes: home workspace url token
Vault.accept_history: ''
Vault.adopt_pages at: original
Vault.adopt_pages takes: original! folder=memvault
Vault.alias at: name target
Vault.alias takes: name! target! idempotency_key of_key=false
Vault.approve at: '*ids'
Vault.approve takes: '*ids'
Vault.ask at: question
Vault.ask takes: question! angle=answer use as_of known_at include_shared
Vault.audit: ''
Vault.backup_folders: ''
Vault.browse takes: words kind type source_id ended=false as_of known_at offset=0 limit=25
Vault.capture at: events
Vault.capture takes: events!
Vault.cardinality at: key cardinality
Vault.cardinality takes: key! cardinality! idempotency_key
Vault.census: ''
Vault.certificate at: purge
Vault.certificate takes: purge!
Vault.checkpoint takes: since
Vault.classify at: pattern
Vault.classify takes: pattern! sensitivity domain reliability
Vault.clock takes: confirm=false
Vault.close: ''
Vault.commit_import at: plan
Vault.commit_import takes: plan! allow_missing=false progress
Vault.confirm_action at: id sha256
Vault.confirm_action takes: id! sha256!
Vault.confirm_replacement at: id
Vault.confirm_replacement takes: id! by
Vault.consolidate takes: dry_run=false
Vault.correct at: id
Vault.correct takes: id! idempotency_key if_unchanged_since valid_from valid_to utc_offset_minutes value text reason
Vault.create_backup at: directory
Vault.create_backup takes: directory! new=false take_over=false
Vault.create_pass takes: once=false
Vault.create_token at: name
Vault.create_token takes: name! owner=false workspaces max_sensitivity role=reader domains uses write=false agent=false
  curate=false
Vault.create_worker_token at: name
Vault.create_worker_token takes: name!
Vault.decline_action at: id
Vault.decline_action takes: id!
Vault.derive at: query text
Vault.derive takes: query! text! idempotency_key subject! key! value! type=fact
Vault.diff at: source earlier snapshot
Vault.diff takes: source! earlier! snapshot offset=0 limit=400
Vault.discard_import at: plan
Vault.discard_import takes: plan!
Vault.discover at: checkout
Vault.discover takes: checkout!
Vault.dismiss at: id
Vault.dismiss takes: id!
Vault.doctor: ''
Vault.draw_page at: source page snapshot
Vault.draw_page takes: source! page! snapshot quotes
Vault.dream takes: idempotency_key
Vault.edit at: '*ids'
Vault.edit takes: '*ids text subject key value type'
Vault.end_pass at: secret
Vault.end_pass takes: secret!
Vault.entities takes: as_of known_at offset=0 limit=50
Vault.expire takes: dry_run=false
Vault.explain_path at: '*edges'
Vault.explain_path takes: '*edges as_of known_at'
Vault.export at: directory
Vault.export takes: directory! with_secrets=false
Vault.find_sources at: label
Vault.find_sources takes: label standing offset=0 limit=50
Vault.forget at: target
Vault.forget takes: target! idempotency_key confirm! plan
Vault.hindsight_status: ''
Vault.history at: id
Vault.history takes: id subject key known_at
Vault.hold at: source held
Vault.hold takes: source! held=true idempotency_key if_unchanged_since
Vault.import_history at: '*paths'
Vault.import_history takes: '*paths'
Vault.import_paths at: '*paths'
Vault.import_paths takes: '*paths allow_missing=false progress origin kind owner reason sensitivity reliability
  domain extract reread let_in'
Vault.inject at: text
Vault.inject takes: text! idempotency_key meeting=false sensitivity
Vault.inspect at: id
Vault.inspect takes: id!
Vault.journal at: span
Vault.journal takes: span=day date zone limit wait=false
Vault.list_actions: ''
Vault.list_backups at: directory
Vault.list_backups takes: directory!
Vault.list_episodes takes: limit=20 offset=0
Vault.list_files at: path
Vault.list_files takes: path=/ recursive=false unless_position
Vault.list_projections: ''
Vault.list_sessions takes: session offset=0 limit=20
Vault.list_sources: ''
Vault.list_tokens: ''
Vault.list_types: ''
Vault.list_workers: ''
Vault.list_workspaces: ''
Vault.load_export at: directory
Vault.load_export takes: directory!
Vault.make_folder at: path
Vault.make_folder takes: path! idempotency_key exist_ok=false
Vault.memory_paths: ''
Vault.mend at: directory
Vault.mend takes: directory give_up
Vault.migrate_pages at: original directory
Vault.migrate_pages takes: original! directory dry_run=false
Vault.move_file at: path to
Vault.move_file takes: path! to! idempotency_key replace=true
Vault.neighbours at: entity
Vault.neighbours takes: entity! as_of known_at hops=3 relations offset=0 limit=50
Vault.ontology takes: known_at limit=100
Vault.open_citation at: id
Vault.open_citation takes: id! around=2
Vault.open_episode at: task
Vault.open_episode takes: task! idempotency_key
Vault.original at: source snapshot
Vault.original takes: source! snapshot
Vault.pages_status: ''
Vault.paths at: start goal
Vault.paths takes: start! goal! as_of known_at hops=3 relations limit=5
Vault.pause_provider at: paused
Vault.pause_provider takes: paused=true
Vault.plan_forget at: target
Vault.plan_forget takes: target!
Vault.plan_hindsight takes: limit=20
Vault.plan_history at: '*paths'
Vault.plan_history takes: '*paths'
Vault.plan_import at: '*paths'
Vault.plan_import takes: '*paths progress origin kind owner reason sensitivity reliability domain extract reread
  let_in'
Vault.policy: ''
Vault.prove at: question
Vault.prove takes: question! angle=answer use as_of known_at include_shared snapshots=true
Vault.provider_status: ''
Vault.pull_backup at: directory
Vault.pull_backup takes: directory!
Vault.query at: query
Vault.query takes: query! explain=false use include_shared=false episode
Vault.ratify at: id
Vault.ratify takes: id! name
Vault.read_file at: path
Vault.read_file takes: path=/ with_memories=false
Vault.read_source at: source snapshot
Vault.read_source takes: source! snapshot cited offset limit=200
Vault.readers at: id
Vault.readers takes: id!
Vault.rebuild: ''
Vault.recall at: query
Vault.recall takes: query! limit=10 effort=fast as_of known_at type half_life_days budget_tokens explain=false use
  include_shared engines working_set_id episode usefulness=true
Vault.reconcile at: subject key
Vault.reconcile takes: subject! key
Vault.redeem_action at: id content
Vault.redeem_action takes: id! content!
Vault.reject at: '*ids'
Vault.reject takes: '*ids'
Vault.remember at: text
Vault.remember takes: text! idempotency_key valid_from valid_to utc_offset_minutes subject key value type=fact said_at
  cites quote as_agent=false session replaces reliability sensitivity domain
Vault.remove_file at: path
Vault.remove_file takes: path! idempotency_key recursive=false replaces
Vault.rename_term at: name target
Vault.rename_term takes: name! target! idempotency_key kind=relation
Vault.replay at: receipt_or_id
Vault.replay takes: receipt_or_id!
Vault.report_outcome at: episode outcome
Vault.report_outcome takes: episode! outcome! idempotency_key used
Vault.request_action at: content
Vault.request_action takes: content! idempotency_key use memories
Vault.resync at: name
Vault.resync takes: name!
Vault.retire_backup_folder at: place
Vault.retire_backup_folder takes: place! confirm!
Vault.retract at: id
Vault.retract takes: id! idempotency_key if_unchanged_since reason
Vault.revert at: id
Vault.revert takes: id!
Vault.review at: queue
Vault.review takes: queue group offset=0 limit=5
Vault.revoke at: target revoked
Vault.revoke takes: target! revoked=true idempotency_key if_unchanged_since
Vault.revoke_token at: name
Vault.revoke_token takes: name!
Vault.run_jobs takes: retry=false
Vault.search_files at: query path
Vault.search_files takes: query! path=/ limit=10
Vault.session_context at: session
Vault.session_context takes: session! agent! occasion! prompt
Vault.set_memory_paths at: paths
Vault.set_memory_paths takes: paths!
Vault.set_policy at: values
Vault.set_policy takes: values rules lift
Vault.share at: shared
Vault.share takes: shared=true idempotency_key
Vault.shell takes: read_only=false as_agent=true **limits
Vault.show_episode at: episode
Vault.show_episode takes: episode!
Vault.show_source at: source
Vault.show_source takes: source!
Vault.show_workspace: ''
Vault.stage_type at: type stage
Vault.stage_type takes: type! stage! idempotency_key
Vault.stat_file at: path
Vault.stat_file takes: path=/
Vault.status: ''
Vault.summarize at: topic
Vault.summarize takes: topic! idempotency_key
Vault.sync_hindsight takes: rebuild=false on_step
Vault.sync_pages at: directory
Vault.sync_pages takes: directory restricted
Vault.timeline at: entity
Vault.timeline takes: entity! known_at relations offset=0 limit=50
Vault.undo_replacement at: id
Vault.undo_replacement takes: id!
Vault.verify: ''
Vault.watch at: '*paths'
Vault.watch takes: '*paths stop allow_missing=false origin kind owner reason sensitivity reliability domain extract
  reread let_in'
Vault.watch_pages at: directory stop
Vault.watch_pages takes: directory! stop! restricted
Vault.whoami: ''
Vault.working_map at: working_set_id
Vault.working_map takes: working_set_id!
Vault.working_open at: working_set_id event
Vault.working_open takes: working_set_id! event! offset=0
Vault.working_pin at: working_set_id event
Vault.working_pin takes: working_set_id! event! pinned=true
Vault.working_search at: working_set_id query
Vault.working_search takes: working_set_id! query offset=0 limit=8
Vault.write_file at: path content
Vault.write_file takes: path! content! idempotency_key replaces seen_position modified_at executable let_in=false
  as_agent=false
check_proof at: bundle public_key
check_proof takes: bundle! public_key!
