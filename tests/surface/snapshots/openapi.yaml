# Written by `make reference`. CONTRIBUTING.md says how this may change.
entries:
  GET /health:
    facts: {id: health, right: null}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200':
          additionalProperties: {type: string}
          type: object
  GET /metrics:
    facts: {id: metrics, right: null}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {}
  GET /ready:
    facts: {id: ready, right: null}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200':
          additionalProperties: {type: string}
          type: object
        '503': {}
  GET /v1/actions:
    facts: {id: actions, right: write}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: ActionsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/audit:
    facts: {id: audit, right: curate}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: AuditReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/backups:
    facts: {id: backups, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: BackupStanding}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/backups/folders:
    facts: {id: backups_folders, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: PlacesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/clock:
    facts: {id: clock, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: ClockReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/conversations:
    facts: {id: conversations, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        after: {type: integer, minimum: 0, exclusiveMaximum: 4611686018427387904, default: 0}
        limit: {type: integer, maximum: 200, minimum: 1, default: 50}
    gives:
      type: object
      properties:
        '200': {$ref: ConversationsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/doctor:
    facts: {id: doctor, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: DoctorReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/episodes:
    facts: {id: episodes, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        limit: {type: integer, maximum: 1000, minimum: 1, default: 20}
        offset: {type: integer, minimum: 0, exclusiveMaximum: 4611686018427387904, default: 0}
    gives:
      type: object
      properties:
        '200': {$ref: EpisodesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/episodes/show:
    facts: {id: episodes_show, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        episode: {type: string, maxLength: 200}
      required: [episode]
    gives:
      type: object
      properties:
        '200': {$ref: EpisodeReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/files/memory-paths:
    facts: {id: files_memory_paths, right: manage}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: MemoryPathsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/graph/entities:
    facts: {id: graph_entities, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        as_of:
          anyOf:
          - {type: string, format: date-time}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: string, format: date-time}
          - {type: 'null'}
        offset: {type: integer, maximum: 1000000000, minimum: 0, default: 0}
        limit: {type: integer, maximum: 500, minimum: 1, default: 50}
    gives:
      type: object
      properties:
        '200': {$ref: EntitiesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/graph/ontology:
    facts: {id: graph_ontology, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        known_at:
          anyOf:
          - {type: string, format: date-time}
          - {type: 'null'}
        limit: {type: integer, maximum: 500, minimum: 1, default: 100}
    gives:
      type: object
      properties:
        '200': {$ref: OntologyReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/hindsight:
    facts: {id: hindsight, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: HindsightStatus}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/hindsight/plan:
    facts: {id: hindsight_plan, right: manage}
    takes:
      type: object
      properties:
        limit: {type: integer, maximum: 10000, minimum: 0, default: 20}
    gives:
      type: object
      properties:
        '200': {$ref: HindsightPlan}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/import/limits:
    facts: {id: import_limits, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: LimitsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/journal:
    facts: {id: journal, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        span: {$ref: Span, default: day}
        date:
          anyOf:
          - {type: string, format: date}
          - {type: 'null'}
        zone: {type: string, maxLength: 200, default: UTC}
        limit: {type: integer, maximum: 10000, minimum: 1, default: 30}
    gives:
      type: object
      properties:
        '200': {$ref: JournalReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/names/census:
    facts: {id: names_census, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: CensusReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/pages:
    facts: {id: pages, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: PagesStatus}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/policy:
    facts: {id: policy, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: PolicyReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/projections:
    facts: {id: projections, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: ProjectionsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/provider:
    facts: {id: provider, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: ProviderReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/review:
    facts: {id: review, right: manage}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        queue:
          anyOf:
          - {$ref: Queue}
          - {type: 'null'}
        group:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
        offset: {type: integer, maximum: 1000000000, minimum: 0, default: 0}
        limit: {type: integer, maximum: 200, minimum: 0, default: 5}
    gives:
      type: object
      properties:
        '200': {$ref: ReviewReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/safeguards:
    facts: {id: safeguards, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: Safeguards}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/sessions:
    facts: {id: sessions, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        session:
          anyOf:
          - {type: string, maxLength: 200}
          - {type: 'null'}
        offset: {type: integer, maximum: 1000000000, minimum: 0, default: 0}
        limit: {type: integer, maximum: 500, minimum: 1, default: 20}
    gives:
      type: object
      properties:
        '200': {$ref: SessionsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/sources:
    facts: {id: sources, right: manage}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
        after: {type: integer, minimum: 0, exclusiveMaximum: 4611686018427387904, default: 0}
        limit: {type: integer, maximum: 5000, minimum: 1, default: 1000}
    gives:
      type: object
      properties:
        '200': {$ref: ListSourcesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/status:
    facts: {id: status, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: StatusReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/tokens:
    facts: {id: tokens, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: TokensReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/types:
    facts: {id: types, right: manage}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: TypesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/whoami:
    facts: {id: whoami, right: read}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: CallerReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/workers:
    facts: {id: workers, right: manage}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: WorkersReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/workspaces:
    facts: {id: workspaces, right: curate}
    takes:
      type: object
      properties: {}
    gives:
      type: object
      properties:
        '200': {$ref: WorkspacesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  GET /v1/workspaces/show:
    facts: {id: workspaces_show, right: read}
    takes:
      type: object
      properties:
        workspace: {type: string, maxLength: 200, default: default}
    gives:
      type: object
      properties:
        '200': {$ref: WorkspaceView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/actions/decide:
    facts: {id: actions_decide, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: DecideActionRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ActionView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/actions/redeem:
    facts: {id: actions_redeem, right: write}
    takes:
      type: object
      properties:
        body: {$ref: RedeemActionRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ActionView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/actions/request:
    facts: {id: actions_request, right: write}
    takes:
      type: object
      properties:
        body: {$ref: RequestActionRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ActionView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/ask:
    facts: {id: ask, right: read}
    takes:
      type: object
      properties:
        body: {$ref: AskRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Answer}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/create:
    facts: {id: backups_create, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CreateBackupRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: NewBackup}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/list:
    facts: {id: backups_list, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: BackupRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: BackupsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/pull:
    facts: {id: backups_pull, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: BeginPullRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Offer}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/pull/finish:
    facts: {id: backups_pull_finish, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: FinishPullRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Finished}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/pull/objects:
    facts: {id: backups_pull_objects, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ObjectsRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Objects}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/restore:
    facts: {id: backups_restore, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RestoreRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RestoreAttempt}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/backups/retire:
    facts: {id: backups_retire, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RetireRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Place}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/browse:
    facts: {id: browse, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: BrowseRequest}
    gives:
      type: object
      properties:
        '200': {$ref: BrowseReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/capture:
    facts: {id: capture, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: CaptureRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: CaptureReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/capture/fates:
    facts: {id: capture_fates, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: FatesRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: FatesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/certificate:
    facts: {id: certificate, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CertificateRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Certificate}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/checkpoint:
    facts: {id: checkpoint, right: read}
    takes:
      type: object
      properties:
        body: {$ref: CheckpointRequest}
    gives:
      type: object
      properties:
        '200': {$ref: CheckpointReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/citations/open:
    facts: {id: citations_open, right: read}
    takes:
      type: object
      properties:
        body: {$ref: OpenRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: OpenReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/classify:
    facts: {id: classify, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ClassifyRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ClassifyReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/clock/confirm:
    facts: {id: clock_confirm, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: Request}
    gives:
      type: object
      properties:
        '200': {$ref: ClockReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/consolidate:
    facts: {id: consolidate, right: curate}
    takes:
      type: object
      properties:
        body: {$ref: ConsolidateRequest}
    gives:
      type: object
      properties:
        '200': {$ref: ConsolidateReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/add:
    facts: {id: conversations_add, right: write}
    takes:
      type: object
      properties:
        body: {$ref: AddMessagesRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: AddedReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/context:
    facts: {id: conversations_context, right: read}
    takes:
      type: object
      properties:
        body: {$ref: memvault__features__conversations__api__ContextRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: memvault__features__conversations__api__ContextReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/create:
    facts: {id: conversations_create, right: write}
    takes:
      type: object
      properties:
        body: {$ref: CreateConversationRequest}
    gives:
      type: object
      properties:
        '200': {$ref: ConversationView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/delete:
    facts: {id: conversations_delete, right: write}
    takes:
      type: object
      properties:
        body: {$ref: ConversationWrite}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Certificate}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/explain:
    facts: {id: conversations_explain, right: read}
    takes:
      type: object
      properties:
        body: {$ref: memvault__features__conversations__api__ExplainRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Explanation}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/load:
    facts: {id: conversations_load, right: write}
    takes:
      type: object
      properties:
        body: {$ref: LoadConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ConversationView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/memories:
    facts: {id: conversations_memories, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ListMemoriesRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: MemoriesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/recall:
    facts: {id: conversations_recall, right: read}
    takes:
      type: object
      properties:
        body: {$ref: RecallInConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: MemoriesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/remember:
    facts: {id: conversations_remember, right: write}
    takes:
      type: object
      properties:
        body: {$ref: RememberInConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: AddedReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/save:
    facts: {id: conversations_save, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: SavedConversation}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/show:
    facts: {id: conversations_show, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ConversationView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/conversations/update:
    facts: {id: conversations_update, right: write}
    takes:
      type: object
      properties:
        body: {$ref: UpdateConversationRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ConversationView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/correct:
    facts: {id: correct, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CorrectRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WriteReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/derive:
    facts: {id: derive, right: write}
    takes:
      type: object
      properties:
        body: {$ref: DeriveRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WriteReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/discover:
    facts: {id: discover, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: DiscoverRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: DiscoverReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/dream:
    facts: {id: dream, right: write}
    takes:
      type: object
      properties:
        body: {$ref: WriteRequest}
    gives:
      type: object
      properties:
        '200': {$ref: InferredReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/episodes/open:
    facts: {id: episodes_open, right: write}
    takes:
      type: object
      properties:
        body: {$ref: OpenEpisodeRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EpisodeView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/episodes/report:
    facts: {id: episodes_report, right: write}
    takes:
      type: object
      properties:
        body: {$ref: ReportRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EpisodeReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/expire:
    facts: {id: expire, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ExpireRequest}
    gives:
      type: object
      properties:
        '200': {$ref: ExpireReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/claims:
    facts: {id: export_claims, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: WorkspacePageRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ClaimsPage}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/entries:
    facts: {id: export_entries, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PageRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EntriesPage}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/load:
    facts: {id: export_load, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: LoadRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: LoadReport}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/load/check:
    facts: {id: export_load_check, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: LoadCheckRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: LoadCheck}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/load/part:
    facts: {id: export_load_part, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PartRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/manifest:
    facts: {id: export_manifest, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: SignRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Manifest}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/piece:
    facts: {id: export_piece, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PieceRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: memvault__features__export__api__Piece}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/sources:
    facts: {id: export_sources, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: WorkspacePageRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: SourcesPage}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/export/start:
    facts: {id: export_start, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: Request}
    gives:
      type: object
      properties:
        '200': {$ref: ExportStart}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/list:
    facts: {id: files_list, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ListFilesRequest}
    gives:
      type: object
      properties:
        '200': {$ref: FileListing}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/make-folder:
    facts: {id: files_make_folder, right: write}
    takes:
      type: object
      properties:
        body: {$ref: MakeFolderRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/memory-paths/set:
    facts: {id: files_memory_paths_set, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: SetMemoryPathsRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: MemoryPathsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/move:
    facts: {id: files_move, right: write}
    takes:
      type: object
      properties:
        body: {$ref: MoveFileRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/read:
    facts: {id: files_read, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ReadFileRequest}
    gives:
      type: object
      properties:
        '200': {$ref: FileContent}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/remove:
    facts: {id: files_remove, right: write}
    takes:
      type: object
      properties:
        body: {$ref: RemoveFileRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/search:
    facts: {id: files_search, right: read}
    takes:
      type: object
      properties:
        body: {$ref: SearchFilesRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Matches}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/stat:
    facts: {id: files_stat, right: read}
    takes:
      type: object
      properties:
        body: {$ref: PathRequest}
    gives:
      type: object
      properties:
        '200': {$ref: FileInfo}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/files/write:
    facts: {id: files_write, right: write}
    takes:
      type: object
      properties:
        body: {$ref: WriteFileRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WrittenFile}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/forget:
    facts: {id: forget, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PurgeRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Certificate}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/forget/plan:
    facts: {id: forget_plan, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PurgePlanRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: PurgePlan}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/graph/explain:
    facts: {id: graph_explain, right: read}
    takes:
      type: object
      properties:
        body: {$ref: memvault__features__graph__api__ExplainRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Path}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/graph/neighbours:
    facts: {id: graph_neighbours, right: read}
    takes:
      type: object
      properties:
        body: {$ref: NeighboursRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EdgesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/graph/paths:
    facts: {id: graph_paths, right: read}
    takes:
      type: object
      properties:
        body: {$ref: PathsRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: PathsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/graph/rename:
    facts: {id: graph_rename, right: curate}
    takes:
      type: object
      properties:
        body: {$ref: RenameRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RulingView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/graph/timeline:
    facts: {id: graph_timeline, right: read}
    takes:
      type: object
      properties:
        body: {$ref: TimelineRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EdgesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/hindsight/sync:
    facts: {id: hindsight_sync, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: HindsightSyncRequest}
    gives:
      type: object
      properties:
        '200': {$ref: HindsightStatus}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/history:
    facts: {id: history, right: read}
    takes:
      type: object
      properties:
        body: {$ref: HistoryRequest}
    gives:
      type: object
      properties:
        '200': {$ref: HistoryReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/hold:
    facts: {id: hold, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: HoldRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Standing}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/commit:
    facts: {id: import_commit, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CommitRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: CommitReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/describe:
    facts: {id: import_describe, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CommitRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: DescribeReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/discard:
    facts: {id: import_discard, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: DiscardRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/estimate:
    facts: {id: import_estimate, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CommitRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ExtractionEstimate}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/screen:
    facts: {id: import_screen, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CommitRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ScreenReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/import/stage:
    facts: {id: import_stage, right: manage}
    takes:
      type: object
      properties:
        format: {$ref: Format}
        body: {type: string, format: binary}
      required: [format]
    gives:
      type: object
      properties:
        '200': {$ref: Preview}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/inject:
    facts: {id: inject, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: InjectRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WriteReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/inspect:
    facts: {id: inspect, right: read}
    takes:
      type: object
      properties:
        body: {$ref: InspectRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: InspectReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/jobs/run:
    facts: {id: jobs_run, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RunJobsRequest}
    gives:
      type: object
      properties:
        '200': {$ref: RunJobsReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/mend:
    facts: {id: mend, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: MendRequest}
    gives:
      type: object
      properties:
        '200': {$ref: MendReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/names/alias:
    facts: {id: names_alias, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: AliasRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RulingView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/names/cardinality:
    facts: {id: names_cardinality, right: curate}
    takes:
      type: object
      properties:
        body: {$ref: CardinalityRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RulingView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/names/decide:
    facts: {id: names_decide, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RuleRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RulingView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/names/reconcile:
    facts: {id: names_reconcile, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ReconcileRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ReconcileReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/pages/edit:
    facts: {id: pages_edit, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: EditPageRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: TakenReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/pages/fetch:
    facts: {id: pages_fetch, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: FetchPagesRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: FetchedPages}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/pages/keep-file:
    facts: {id: pages_keep_file, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: KeepFileRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: TakenReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/pages/list:
    facts: {id: pages_list, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ListPagesRequest}
    gives:
      type: object
      properties:
        '200': {$ref: PageListing}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/pages/resync:
    facts: {id: pages_resync, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: Request}
    gives:
      type: object
      properties:
        '200': {$ref: SyncReport}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/passes/create:
    facts: {id: passes_create, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PassRequest}
    gives:
      type: object
      properties:
        '200': {$ref: Pass}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/passes/end:
    facts: {id: passes_end, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: EndPassRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/policy/set:
    facts: {id: policy_set, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PolicyRequest}
    gives:
      type: object
      properties:
        '200': {$ref: PolicyReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/projections/resync:
    facts: {id: projections_resync, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ResyncRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ProjectionStatus}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/prove:
    facts: {id: prove, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ProveRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Proof}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/provider/pause:
    facts: {id: provider_pause, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PauseRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ProviderReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/query:
    facts: {id: query, right: read}
    takes:
      type: object
      properties:
        body: {$ref: QueryRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RecallReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/readers:
    facts: {id: readers, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ReadersRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ReadersReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/rebuild:
    facts: {id: rebuild, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: Request}
    gives:
      type: object
      properties:
        '200': {$ref: RebuildReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/recall:
    facts: {id: recall, right: read}
    takes:
      type: object
      properties:
        body: {$ref: RecallRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RecallReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/remember:
    facts: {id: remember, right: write}
    takes:
      type: object
      properties:
        body: {$ref: RememberRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WriteReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/replacements:
    facts: {id: replacements, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ReplacementRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: RulingView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/replay:
    facts: {id: replay, right: read}
    takes:
      type: object
      properties:
        body: {$ref: ReplayRequest}
    gives:
      type: object
      properties:
        '200': {$ref: ReplayReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/retract:
    facts: {id: retract, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RetractRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WriteReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/review/decide:
    facts: {id: review_decide, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: DecideRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: DecideReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/revoke:
    facts: {id: revoke, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RevokeRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Standing}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sessions/context:
    facts: {id: sessions_context, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: memvault__features__sessions__api__ContextRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: memvault__features__sessions__api__ContextReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sessions/offload:
    facts: {id: sessions_offload, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: OffloadRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: OffloadReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/diff:
    facts: {id: sources_diff, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: DiffRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: DiffReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/draw-page:
    facts: {id: sources_draw_page, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: PictureRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Picture}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/find:
    facts: {id: sources_find, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: FindSourcesRequest}
    gives:
      type: object
      properties:
        '200': {$ref: FindSourcesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/original:
    facts: {id: sources_original, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: OriginalRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {type: string, format: binary}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/read:
    facts: {id: sources_read, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ReadSourceRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: SourceText}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/sources/show:
    facts: {id: sources_show, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: SourceRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: SourceReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/summarize:
    facts: {id: summarize, right: write}
    takes:
      type: object
      properties:
        body: {$ref: SummarizeRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: InferredReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/tokens/create:
    facts: {id: tokens_create, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: CreateTokenRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: NewToken}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/tokens/revoke:
    facts: {id: tokens_revoke, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: RevokeTokenRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: TokenInfo}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/types/stage:
    facts: {id: types_stage, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: StageTypeRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: TypesReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/verify:
    facts: {id: verify, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: Request}
    gives:
      type: object
      properties:
        '200': {$ref: VerifyReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/work/beat:
    facts: {id: work_beat, right: work}
    takes:
      type: object
      properties:
        body: {$ref: BeatRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: BeatReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/work/finish:
    facts: {id: work_finish, right: work}
    takes:
      type: object
      properties:
        body: {$ref: FinishRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: FinishReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/work/lease:
    facts: {id: work_lease, right: work}
    takes:
      type: object
      properties:
        body: {$ref: LeaseRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: LeaseReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/work/reserve:
    facts: {id: work_reserve, right: work}
    takes:
      type: object
      properties:
        body: {$ref: ReserveRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/work/settle:
    facts: {id: work_settle, right: work}
    takes:
      type: object
      properties:
        body: {$ref: SettleRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: Reply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/working/map:
    facts: {id: working_map, right: read}
    takes:
      type: object
      properties:
        body: {$ref: WorkingRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: ActiveMapReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/working/open:
    facts: {id: working_open, right: read}
    takes:
      type: object
      properties:
        body: {$ref: WorkingOpenRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EventView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/working/pin:
    facts: {id: working_pin, right: capture}
    takes:
      type: object
      properties:
        body: {$ref: WorkingPinRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: EventView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/working/search:
    facts: {id: working_search, right: read}
    takes:
      type: object
      properties:
        body: {$ref: WorkingSearchRequest}
      required: [body]
    gives:
      type: object
      properties:
        '200': {$ref: WorkingSearchReply}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
  POST /v1/workspaces/share:
    facts: {id: workspaces_share, right: manage}
    takes:
      type: object
      properties:
        body: {$ref: ShareRequest}
    gives:
      type: object
      properties:
        '200': {$ref: WorkspaceView}
        4XX: {$ref: ErrorReply}
        5XX: {$ref: ErrorReply}
types:
  Absence:
    type: string
    enum: [purged, left_out]
  AbsentFile:
    properties:
      source_id: {type: string, maxLength: 200}
      source_version:
        anyOf:
        - {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        - {type: 'null'}
      state:
        type: string
        enum: [missing, unavailable]
      reason:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [source_id, state]
  ActionState:
    type: string
    enum: [waiting, confirmed, declined, used]
  ActionView:
    properties:
      id: {type: string}
      use: {$ref: Use}
      content: {type: string}
      sha256: {type: string}
      memories:
        items: {type: string}
        type: array
      requested_by: {type: string}
      state: {$ref: ActionState}
    type: object
    required: [id, use, content, sha256, memories, requested_by, state]
  ActionsReply:
    properties:
      actions:
        items: {$ref: ActionView}
        type: array
      waiting_elsewhere:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [actions]
  ActiveMapReply:
    properties:
      text: {type: string}
    type: object
    required: [text]
  AddMessagesRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      conversation: {type: string, maxLength: 200}
      messages:
        items: {$ref: Message}
        type: array
        maxItems: 200
        minItems: 1
    additionalProperties: false
    type: object
    required: [conversation, messages]
  AddedReply:
    properties:
      memories:
        items: {$ref: ConversationMemory}
        type: array
      superseded:
        items: {$ref: ConversationMemory}
        type: array
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [memories, superseded, world, time]
  AliasRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      name: {type: string, maxLength: 200}
      target: {type: string, maxLength: 200}
      of_key: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [name, target]
  Angle:
    type: string
    enum: [answer, summary, decisions, risks, timeline]
  Answer:
    properties:
      state: {$ref: RecallState}
      sentences:
        items: {$ref: Sentence}
        type: array
        default: []
      memories:
        items: {$ref: Result}
        type: array
        default: []
      withheld:
        items: {type: string}
        type: array
        default: []
      written_by: {type: string, default: extraction}
      notices:
        items: {type: string}
        type: array
        default: []
      receipt:
        anyOf:
        - {$ref: Receipt-Output}
        - {type: 'null'}
    type: object
    required: [state]
  AskRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      question: {type: string, maxLength: 8000}
      angle: {$ref: Angle, default: answer}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      include_shared: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [question]
  At:
    properties:
      step: {type: string, const: at, default: at}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
    additionalProperties: false
    type: object
  Attestation:
    properties:
      memory: {type: string}
      claim_sha256: {type: string}
      evidence_sha256: {type: string}
      signals:
        anyOf:
        - {$ref: Signals}
        - {type: 'null'}
      policy:
        anyOf:
        - {type: string}
        - {type: 'null'}
      models:
        items: {type: string}
        type: array
        default: []
      outcome: {$ref: Outcome}
      reasons:
        items: {$ref: Reason}
        type: array
        default: []
      decided_by: {type: string}
      decided_at: {type: string, format: date-time}
      signature: {type: string, default: ''}
    additionalProperties: false
    type: object
    required: [memory, claim_sha256, evidence_sha256, outcome, decided_by, decided_at]
  AuditReply:
    properties:
      proposals:
        items: {$ref: RulingView}
        type: array
      ratified:
        items: {$ref: RulingView}
        type: array
    type: object
    required: [proposals, ratified]
  Author:
    type: string
    enum: [owner, session, agent]
  BackupInfo:
    properties:
      id: {type: string}
      created_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      entries: {type: integer, default: 0}
      problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
    type: object
    required: [id]
  BackupRequest:
    properties:
      directory: {type: string, maxLength: 16000}
    additionalProperties: false
    type: object
    required: [directory]
  BackupStanding:
    properties:
      folders:
        items: {type: string}
        type: array
      last_restore:
        anyOf:
        - {$ref: RestoreAttempt}
        - {type: 'null'}
    type: object
    required: [folders]
  BackupsReply:
    properties:
      backups:
        items: {$ref: BackupInfo}
        type: array
    type: object
    required: [backups]
  BankPlan:
    properties:
      workspace: {type: string}
      bank: {type: string}
      to_send: {type: integer}
      to_remove: {type: integer}
      pending: {type: integer}
      documents:
        items: {$ref: OutgoingDocument}
        type: array
    type: object
    required: [workspace, bank, to_send, to_remove, pending, documents]
  BeatReply:
    properties:
      next_in_seconds: {type: number}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [next_in_seconds]
  BeatRequest:
    properties:
      worker: {$ref: Profile}
      leases:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 3
        default: []
      leaving: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [worker]
  BeginPullRequest:
    properties:
      client: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      holds:
        additionalProperties: {type: string, pattern: '^[0-9a-f]{64}$'}
        type: object
        maxProperties: 1000
    additionalProperties: false
    type: object
    required: [client, path]
  Block:
    properties:
      locator: {$ref: Locator}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      pieces:
        items: {$ref: memvault__core__sources__api__Piece}
        type: array
    type: object
    required: [locator, pieces]
  BrowseReply:
    properties:
      memories:
        items: {$ref: MemoryView}
        type: array
      total: {type: integer}
    type: object
    required: [memories, total]
  BrowseRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      words:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      kind:
        anyOf:
        - {$ref: MemoryKind}
        - {type: 'null'}
      type:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      source_id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      ended: {type: boolean, default: false}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      offset: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 25}
    additionalProperties: false
    type: object
  CallerReply:
    properties:
      name: {type: string}
      contract: {$ref: Contract}
      shared_workspaces:
        items: {type: string}
        type: array
      has_provider: {type: boolean, default: false}
    type: object
    required: [name, contract, shared_workspaces]
  CandidateState:
    type: string
    enum: [pending_verification, quarantined, admitted, discarded, rejected, settled]
  CaptureOutcome:
    type: string
    enum: [stored, duplicate, rejected]
  CaptureReply:
    properties:
      events:
        items: {$ref: Captured}
        type: array
      era: {type: string, pattern: '^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$'}
    type: object
    required: [events, era]
  CaptureRequest:
    properties:
      events:
        items: {$ref: JsonValue}
        type: array
        maxItems: 500
    additionalProperties: false
    type: object
    required: [events]
  Captured:
    properties:
      outcome: {$ref: CaptureOutcome}
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      keep_in_era:
        anyOf:
        - {type: string, pattern: '^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$'}
        - {type: 'null'}
    type: object
    required: [outcome]
  CapturedEvent:
    properties:
      id: {type: string, maxLength: 200}
      workspace: {type: string, maxLength: 200}
      session: {type: string, maxLength: 200}
      agent: {type: string, maxLength: 200}
      kind: {$ref: EventKind}
      time: {type: string, format: date-time}
      via: {$ref: Channel, default: hook}
      text: {type: string, maxLength: 1000000, default: ''}
      cut_chars: {type: integer, minimum: 0.0, default: 0}
      tool:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      command:
        anyOf:
        - {type: string, maxLength: 4000}
        - {type: 'null'}
      failed: {type: boolean, default: false}
      files:
        items: {type: string, maxLength: 4000}
        type: array
        maxItems: 200
        default: []
      directory:
        anyOf:
        - {type: string, maxLength: 4000}
        - {type: 'null'}
      project:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      client:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      undone: {type: boolean, default: false}
      undone_as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      undoes_from:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id, workspace, session, agent, kind, time]
  Cardinality:
    type: string
    enum: [single, multi]
  CardinalityRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      key: {type: string, maxLength: 200}
      cardinality: {$ref: Cardinality}
    additionalProperties: false
    type: object
    required: [key, cardinality]
  CensusReply:
    properties:
      subjects:
        additionalProperties: {type: integer}
        type: object
      keys:
        additionalProperties: {type: integer}
        type: object
      similar_subjects:
        items: {$ref: NearDuplicate}
        type: array
      similar_keys:
        items: {$ref: NearDuplicate}
        type: array
    type: object
    required: [subjects, keys, similar_subjects, similar_keys]
  Certificate:
    properties:
      purge: {type: string}
      target: {type: string}
      position: {type: integer}
      chain_hash: {type: string}
      keys_destroyed: {type: integer}
      outstanding:
        items: {type: string}
        type: array
      issued_at: {type: string, format: date-time}
      public_key: {type: string}
      signature: {type: string, default: ''}
    additionalProperties: false
    type: object
    required: [purge, target, position, chain_hash, keys_destroyed, outstanding, issued_at, public_key]
  CertificateRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      purge: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [purge]
  Change:
    type: string
    enum: [same, added, removed, skipped]
  Channel:
    type: string
    enum: [hook, app_server, history]
  Character:
    properties:
      name: {type: string, maxLength: 200}
      position: {type: string, maxLength: 300, default: ''}
      physical_state: {type: string, maxLength: 300, default: ''}
    additionalProperties: false
    type: object
    required: [name]
  Check:
    properties:
      name: {type: string}
      ok: {type: boolean}
      detail: {type: string}
    type: object
    required: [name, ok, detail]
  Checkpoint:
    properties:
      size: {type: integer, exclusiveMaximum: 9.223372036854776e+18, minimum: 0.0}
      root: {type: string, pattern: '^[0-9a-f]{64}$'}
      public_key: {type: string, pattern: '^[0-9a-f]{64}$'}
      signature: {type: string, default: ''}
    type: object
    required: [size, root, public_key]
  CheckpointReply:
    properties:
      checkpoint: {$ref: Checkpoint}
      consistency:
        items: {type: string, pattern: '^[0-9a-f]{64}$'}
        type: array
      restoration:
        anyOf:
        - {$ref: Restoration}
        - {type: 'null'}
      era: {type: string, pattern: '^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$'}
    type: object
    required: [checkpoint, consistency, restoration, era]
  CheckpointRequest:
    properties:
      since_size: {type: integer, exclusiveMaximum: 9.223372036854776e+18, minimum: 0.0, default: 0}
    additionalProperties: false
    type: object
  Citation:
    properties:
      source: {type: string}
      source_id: {type: string}
      snapshot: {type: string}
      locator: {$ref: Locator}
      quote: {type: string}
    type: object
    required: [source, source_id, snapshot, locator, quote]
  Cited:
    properties:
      locator: {$ref: Locator}
      quote: {type: string, maxLength: 16000}
    additionalProperties: false
    type: object
    required: [locator, quote]
  ClaimView:
    properties:
      subject: {type: string}
      key: {type: string}
      value: {type: string}
      type: {type: string}
      confidence: {$ref: Confidence}
      entities:
        items: {type: string}
        type: array
        default: []
      relations:
        items: {$ref: Relation}
        type: array
        default: []
      uncertainty:
        anyOf:
        - {type: string}
        - {type: 'null'}
      expires_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      superseded_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      merged_into:
        anyOf:
        - {type: string}
        - {type: 'null'}
      derived_from:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [subject, key, value, type, confidence]
  ClaimsPage:
    properties:
      claims:
        items: {$ref: ExportedMemory}
        type: array
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    type: object
    required: [claims, next]
  Classes:
    properties:
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
    additionalProperties: false
    type: object
  ClassifyReply:
    properties:
      sources:
        items: {type: string}
        type: array
    type: object
    required: [sources]
  ClassifyRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      if_unchanged_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      pattern: {type: string, maxLength: 16000}
      classes: {$ref: Classes}
    additionalProperties: false
    type: object
    required: [pattern, classes]
  ClockReply:
    properties:
      now: {type: string, format: date-time}
      doubts:
        items: {type: string}
        type: array
    type: object
    required: [now, doubts]
  Combine-Input:
    properties:
      step: {type: string, const: combine, default: combine}
      how:
        type: string
        enum: [union, intersection, difference]
      other: {$ref: Query-Input}
    additionalProperties: false
    type: object
    required: [how, other]
  Combine-Output:
    properties:
      step: {type: string, const: combine, default: combine}
      how:
        type: string
        enum: [union, intersection, difference]
      other: {$ref: Query-Output}
    additionalProperties: false
    type: object
    required: [how, other]
  CommitReply:
    properties:
      files:
        items: {$ref: CommittedFile}
        type: array
    type: object
    required: [files]
  CommitRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      import_id: {type: string, maxLength: 200}
      provenance: {$ref: Provenance}
      files:
        items: {$ref: StagedFile}
        type: array
        maxItems: 100
        default: []
      absent:
        items: {$ref: AbsentFile}
        type: array
        maxItems: 100
        default: []
    additionalProperties: false
    type: object
    required: [import_id]
  CommittedFile:
    properties:
      outcome: {$ref: FileOutcome}
      source_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      passages_added: {type: integer, default: 0}
      passages_ended: {type: integer, default: 0}
    type: object
    required: [outcome]
  Compose:
    properties:
      step: {type: string, const: compose, default: compose}
      budget_tokens: {type: integer, exclusiveMinimum: 0.0}
    additionalProperties: false
    type: object
    required: [budget_tokens]
  Confidence:
    properties:
      alpha: {type: number}
      beta: {type: number}
      mean: {type: number}
      deviation: {type: number}
      witnesses: {type: integer}
    additionalProperties: false
    type: object
    required: [alpha, beta, mean, deviation, witnesses]
  Conflict:
    properties:
      id: {type: string}
      text: {type: string}
      value: {type: string}
      reliability: {$ref: Reliability}
      citations:
        items: {$ref: Citation}
        type: array
      preferred: {type: boolean}
      rule: {type: string}
    type: object
    required: [id, text, value, reliability, citations, preferred, rule]
  Connected:
    properties:
      name: {type: string}
      type: {type: string}
      edges: {type: integer}
    type: object
    required: [name, type, edges]
  Considered:
    properties:
      id: {type: string}
      text: {type: string}
      verdict: {$ref: Verdict-Output}
      reason: {type: string}
    type: object
    required: [id, text, verdict, reason]
  ConsolidateReply:
    properties:
      folded:
        items:
          items: {$ref: MemoryView}
          type: array
        type: array
      promoted:
        items: {$ref: MemoryView}
        type: array
    type: object
    required: [folded, promoted]
  ConsolidateRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      dry_run: {type: boolean, default: false}
    additionalProperties: false
    type: object
  Contents:
    properties:
      position: {type: integer}
      withheld: {type: string}
      stamps:
        additionalProperties: {type: string}
        propertyNames: {maxLength: 16000}
        type: object
    type: object
    required: [position, withheld, stamps]
  Contract:
    properties:
      rights:
        items: {$ref: Right}
        type: array
        default: []
      workspaces:
        items: {type: string}
        type: array
        default: []
      reads_shared: {type: boolean, default: false}
      max_sensitivity: {$ref: Sensitivity, default: low}
      domains:
        items: {$ref: Domain}
        type: array
        default: []
      uses:
        items: {$ref: Use}
        type: array
        default: []
      names_withheld: {type: boolean, default: false}
    additionalProperties: false
    type: object
  ConversationMemory:
    properties:
      id: {type: string}
      text: {type: string}
      speaker: {type: string}
      said_at: {type: string, format: date-time}
      message:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      type: {$ref: MemoryType}
      importance: {type: number}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
      judge: {type: string}
      state: {$ref: MemoryState}
      superseded_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      citations:
        items: {$ref: Citation}
        type: array
      score:
        anyOf:
        - {type: number}
        - {type: 'null'}
    type: object
    required: [id, text, speaker, said_at, message, type, importance, subject, judge, state, superseded_by, citations]
  ConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      conversation: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [conversation]
  ConversationView:
    properties:
      name: {type: string}
      own_workspace: {type: string}
      created_at: {type: string, format: date-time}
      messages: {type: integer}
      persona:
        anyOf:
        - {$ref: Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      follows_story: {type: boolean}
      sensitivity: {$ref: Sensitivity}
      domain: {$ref: Domain}
    type: object
    required: [name, own_workspace, created_at, messages, persona, world, time, follows_story, sensitivity, domain]
  ConversationWrite:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      conversation: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [conversation]
  ConversationsReply:
    properties:
      conversations:
        items: {$ref: ConversationView}
        type: array
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    type: object
    required: [conversations, next]
  Copy:
    properties:
      kind:
        type: string
        enum: [passage, claim, event, file]
      source: {type: string}
      text: {type: string}
    type: object
    required: [kind, source, text]
  CorrectRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      if_unchanged_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      valid_from:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      valid_to:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      utc_offset_minutes: {type: integer, exclusiveMaximum: 1440.0, exclusiveMinimum: -1440.0, default: 0}
      id: {type: string, maxLength: 200}
      value:
        anyOf:
        - {type: string, maxLength: 500}
        - {type: 'null'}
      text:
        anyOf:
        - {type: string, maxLength: 200000}
        - {type: 'null'}
      reason:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id]
  Coverage:
    type: string
    enum: [partial, full]
  CreateBackupRequest:
    properties:
      directory: {type: string, maxLength: 16000}
      new: {type: boolean, default: false}
      take_over: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [directory]
  CreateConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      persona:
        anyOf:
        - {$ref: Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      follows_story:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      conversation:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
  CreateTokenRequest:
    properties:
      name: {type: string, maxLength: 200}
      owner: {type: boolean, default: false}
      agent: {type: boolean, default: false}
      worker: {type: boolean, default: false}
      workspaces:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 1000
        default: []
      role: {$ref: memvault__domain__contract__Role, default: reader}
      max_sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domains:
        items: {$ref: Domain}
        type: array
        maxItems: 4
        default: []
      uses:
        items: {$ref: Use}
        type: array
        maxItems: 7
        default: []
      write: {type: boolean, default: false}
      curate: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [name]
  Damage:
    properties:
      what: {type: string}
      problem: {type: string}
    type: object
    required: [what, problem]
  DayUsage:
    properties:
      day: {type: string}
      purpose: {type: string}
      calls: {type: integer}
      input_tokens: {type: integer}
      output_tokens: {type: integer}
    type: object
    required: [day, purpose, calls, input_tokens, output_tokens]
  Decay:
    properties:
      step: {type: string, const: decay, default: decay}
      half_life_days: {type: number, maximum: 1000000.0, minimum: 0.001}
    additionalProperties: false
    type: object
    required: [half_life_days]
  DecideActionRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
      sha256:
        anyOf:
        - {type: string, pattern: '^[0-9a-f]{64}$'}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id]
  DecideReply:
    properties:
      decided:
        items: {type: string}
        type: array
    type: object
    required: [decided]
  DecideRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      verdict: {$ref: Verdict-Input}
      ids:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 10000
        minItems: 1
      text:
        anyOf:
        - {type: string, maxLength: 200000}
        - {type: 'null'}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      value:
        anyOf:
        - {type: string, maxLength: 500}
        - {type: 'null'}
      type:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [verdict, ids]
  DeriveRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      query: {$ref: Query-Input}
      text: {type: string, maxLength: 200000}
      subject: {type: string, maxLength: 200}
      key: {type: string, maxLength: 200}
      value: {type: string, maxLength: 500}
      type: {type: string, maxLength: 200, default: fact}
    additionalProperties: false
    type: object
    required: [query, text, subject, key, value]
  DescribeReply:
    properties:
      files:
        items: {$ref: Described}
        type: array
    type: object
    required: [files]
  Described:
    properties:
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
      to_provider: {type: boolean, default: false}
      outcome:
        anyOf:
        - {$ref: FileOutcome}
        - {type: 'null'}
      kept_sha256:
        anyOf:
        - {type: string, pattern: '^[0-9a-f]{64}$'}
        - {type: 'null'}
      reasons:
        items: {type: string}
        type: array
        default: []
    additionalProperties: false
    type: object
  DiffLine:
    properties:
      change: {$ref: Change}
      earlier:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      later:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      text: {type: string, default: ''}
    type: object
    required: [change]
  DiffReply:
    properties:
      lines:
        items: {$ref: DiffLine}
        type: array
      total: {type: integer}
    type: object
    required: [lines, total]
  DiffRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      source: {type: string, maxLength: 16000}
      snapshot:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      earlier: {type: string, maxLength: 16000}
      offset: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 5000.0, minimum: 1.0, default: 400}
    additionalProperties: false
    type: object
    required: [source, earlier]
  DiscardRequest:
    properties:
      files:
        items: {$ref: StagedKey}
        type: array
        maxItems: 100
    additionalProperties: false
    type: object
    required: [files]
  DisclosedEntry:
    properties:
      position: {type: integer, exclusiveMaximum: 9.223372036854776e+18, minimum: 0.0}
      recorded_at: {type: integer, exclusiveMaximum: 9.223372036854776e+18, minimum: 0.0}
      kind: {type: string}
      subject: {type: string}
      workspace:
        anyOf:
        - {type: string}
        - {type: 'null'}
      parent:
        anyOf:
        - {type: string}
        - {type: 'null'}
      replaces:
        anyOf:
        - {type: integer, exclusiveMaximum: 9.223372036854776e+18, minimum: 0.0}
        - {type: 'null'}
      write_key:
        anyOf:
        - {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
        - {type: 'null'}
      previous_hash: {type: string, pattern: '^[0-9a-f]{64}$'}
      sealed: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      key: {type: string, pattern: '^[0-9a-f]{64}$'}
      inclusion:
        items: {type: string, pattern: '^[0-9a-f]{64}$'}
        type: array
        default: []
    type: object
    required: [position, recorded_at, kind, subject, workspace, parent, replaces, write_key, previous_hash, sealed,
      key]
  DiscoverReply:
    properties:
      created: {type: boolean}
      memories:
        items: {$ref: MemoryView}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [created, memories]
  DiscoverRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      project: {type: string, maxLength: 60, pattern: '^[\w .+#@/():-]+$'}
      stack:
        items: {type: string, maxLength: 60, pattern: '^[\w .+#@/():-]+$'}
        type: array
        maxItems: 40
        default: []
      layout:
        items: {type: string, maxLength: 60, pattern: '^[\w .+#@/():-]+$'}
        type: array
        maxItems: 40
        default: []
      conventions:
        items: {type: string, maxLength: 60, pattern: '^[\w .+#@/():-]+$'}
        type: array
        maxItems: 40
        default: []
    additionalProperties: false
    type: object
    required: [project]
  DoctorReply:
    properties:
      ok: {type: boolean}
      checks:
        items: {$ref: Check}
        type: array
    type: object
    required: [ok, checks]
  Domain:
    type: string
    enum: [shared, professional, personal, private]
  Edge:
    properties:
      id: {type: string}
      subject: {$ref: Entity}
      predicate: {type: string}
      relation: {type: string}
      object: {$ref: Entity}
      hop: {type: integer}
      memory: {$ref: MemoryView}
      attestation:
        anyOf:
        - {$ref: Attestation}
        - {type: 'null'}
    type: object
    required: [id, subject, predicate, relation, object, hop, memory]
  EdgesReply:
    properties:
      entity:
        anyOf:
        - {$ref: Entity}
        - {type: 'null'}
      edges:
        items: {$ref: Edge}
        type: array
      total: {type: integer}
      engine: {$ref: GraphEngine}
    type: object
    required: [entity, edges, total, engine]
  EditPageRequest:
    properties:
      restricted: {type: boolean, default: false}
      path: {type: string, maxLength: 16000}
      page: {type: string, maxLength: 200}
      text: {type: string}
      marks:
        items: {type: string}
        type: array
        default: []
    additionalProperties: false
    type: object
    required: [path, page, text]
  Effect:
    type: string
    enum: [corrected, noted, to_review, imported]
  Effort:
    type: string
    enum: [fast, deep]
  EndPassRequest:
    properties:
      secret: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [secret]
  Engine:
    type: string
    enum: [working, local, graph, hindsight]
  EngineOutcome:
    type: string
    enum: [answered, late, failed, resting, skipped]
  EngineReport:
    properties:
      engine: {$ref: Engine}
      outcome: {$ref: EngineOutcome}
      proposed: {type: integer, default: 0}
      detail: {type: string, default: ''}
    type: object
    required: [engine, outcome]
  EntitiesReply:
    properties:
      entities:
        items: {$ref: Connected}
        type: array
      total: {type: integer}
    type: object
    required: [entities, total]
  Entity:
    properties:
      name: {type: string}
      type: {type: string}
    type: object
    required: [name, type]
  EntriesPage:
    properties:
      entries:
        items: {$ref: ExportedEntry}
        type: array
    type: object
    required: [entries]
  EpisodeOutcome:
    type: string
    enum: [success, failure]
  EpisodeReply:
    properties:
      id: {type: string}
      task: {type: string}
      opened_by: {type: string}
      opened_at: {type: string, format: date-time}
      outcome:
        anyOf:
        - {$ref: EpisodeOutcome}
        - {type: 'null'}
      served:
        items: {$ref: ServedMemory}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [id, task, opened_by, opened_at, served]
  EpisodeView:
    properties:
      id: {type: string}
      task: {type: string}
      opened_by: {type: string}
      opened_at: {type: string, format: date-time}
      outcome:
        anyOf:
        - {$ref: EpisodeOutcome}
        - {type: 'null'}
    type: object
    required: [id, task, opened_by, opened_at]
  EpisodesReply:
    properties:
      episodes:
        items: {$ref: EpisodeView}
        type: array
    type: object
    required: [episodes]
  ErrorDetail:
    properties:
      code: {type: string}
      message: {type: string}
    type: object
    required: [code, message]
  ErrorReply:
    properties:
      error: {$ref: ErrorDetail}
    type: object
    required: [error]
  EventKind:
    type: string
    enum: [start, end, prompt, reply, tool, file_change, compaction, gap, rewind]
  EventName:
    properties:
      workspace: {type: string, maxLength: 200}
      session: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [workspace, session, id]
  EventView:
    properties:
      id: {type: string}
      kind: {$ref: EventKind}
      time: {type: string, format: date-time}
      tool:
        anyOf:
        - {type: string}
        - {type: 'null'}
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
      failed: {type: boolean, default: false}
      pinned: {type: boolean, default: false}
      tokens: {type: integer}
      text: {type: string}
      offset: {type: integer, default: 0}
      next_offset:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    type: object
    required: [id, kind, time, tokens, text]
  ExpireReply:
    properties:
      dry_run: {type: boolean}
      workspaces:
        items: {$ref: Expired}
        type: array
    type: object
    required: [dry_run, workspaces]
  ExpireRequest:
    properties:
      dry_run: {type: boolean, default: false}
    additionalProperties: false
    type: object
  Expired:
    properties:
      workspace: {type: string}
      snapshots: {type: integer}
      events: {type: integer}
      rejected: {type: integer}
      certificate:
        anyOf:
        - {$ref: Certificate}
        - {type: 'null'}
    type: object
    required: [workspace, snapshots, events, rejected]
  Explanation:
    properties:
      memory: {$ref: ConversationMemory}
      reason: {type: string}
      recency: {type: number}
      score_parts:
        additionalProperties: {type: number}
        type: object
      supersedes:
        items: {type: string}
        type: array
      consolidated_from:
        items: {type: string}
        type: array
      consolidated_into:
        items: {type: string}
        type: array
    type: object
    required: [memory, reason, recency, score_parts, supersedes, consolidated_from, consolidated_into]
  ExportStart:
    properties:
      entries: {type: integer}
      public_key: {type: string}
      workspaces:
        items: {type: string}
        type: array
      state: {$ref: VaultState}
      damage:
        anyOf:
        - {type: string}
        - {type: 'null'}
      bars:
        items: {$ref: PlaceBar}
        type: array
        default: []
    type: object
    required: [entries, public_key, workspaces, state]
  ExportedCitation:
    properties:
      source: {type: string}
      source_id: {type: string}
      snapshot: {type: string}
      locator: {$ref: Locator}
      quotes:
        items: {type: string}
        type: array
    additionalProperties: false
    type: object
    required: [source, source_id, snapshot, locator, quotes]
  ExportedEntry:
    properties:
      position: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      recorded_at: {type: string, format: date-time}
      kind: {type: string, maxLength: 200}
      subject: {type: string, maxLength: 200}
      workspace:
        anyOf:
        - {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
        - {type: 'null'}
      parent:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      record:
        anyOf:
        - {additionalProperties: true, type: object}
        - {type: 'null'}
      absent:
        anyOf:
        - {$ref: Absence}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [position, recorded_at, kind, subject]
  ExportedMemory:
    properties:
      id: {type: string}
      kind:
        type: string
        enum: [passage, claim]
      text: {type: string}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string}
        - {type: 'null'}
      value:
        anyOf:
        - {type: string}
        - {type: 'null'}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      valid_from: {type: string, format: date-time}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      recorded_at: {type: string, format: date-time}
      marks:
        items: {type: string}
        type: array
      citations:
        items: {$ref: ExportedCitation}
        type: array
    additionalProperties: false
    type: object
    required: [id, kind, text, valid_from, recorded_at, marks, citations]
  ExportedSnapshot:
    properties:
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      format: {$ref: Format}
      readings:
        patternProperties:
          ^[a-z0-9_-]{1,32}/[a-z0-9.+_-]{1,64}$: {type: string, pattern: '^[0-9a-f]{64}$'}
        type: object
      stored_as:
        anyOf:
        - {type: string, pattern: '^[0-9a-f]{64}$'}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [sha256, format, readings]
  ExportedSource:
    properties:
      id: {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
      source: {$ref: Source}
      snapshots:
        items: {$ref: ExportedSnapshot}
        type: array
      passages:
        items: {$ref: ExportedMemory}
        type: array
    additionalProperties: false
    type: object
    required: [id, source, snapshots, passages]
  ExtractionEstimate:
    properties:
      provider:
        anyOf:
        - {type: string}
        - {type: 'null'}
      passages: {type: integer, default: 0}
      calls: {type: integer, default: 0}
      tokens: {type: integer, default: 0}
      restricted_files: {type: integer, default: 0}
    type: object
  Failure:
    properties:
      fault: {$ref: Fault}
      cause: {type: string, maxLength: 500}
      retry_after:
        anyOf:
        - {type: string, format: duration}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [fault, cause]
  Fate:
    type: string
    enum: [held, backed_up, forgotten, missing, out_of_reach]
  FatesReply:
    properties:
      fates:
        items: {$ref: Fate}
        type: array
      era: {type: string, pattern: '^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$'}
    type: object
    required: [fates, era]
  FatesRequest:
    properties:
      events:
        items: {$ref: EventName}
        type: array
        maxItems: 500
    additionalProperties: false
    type: object
    required: [events]
  Fault:
    type: string
    enum: [job, worker, provider]
  FetchPagesRequest:
    properties:
      restricted: {type: boolean, default: false}
      paths:
        items: {type: string, maxLength: 16000}
        type: array
        maxItems: 25
      cursor:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [paths]
  FetchedPages:
    properties:
      pages:
        items: {$ref: Page}
        type: array
    type: object
    required: [pages]
  FileContent:
    properties:
      file: {$ref: FileInfo}
      content: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      is_masked: {type: boolean, default: false}
      memories:
        additionalProperties: {type: string}
        type: object
    type: object
    required: [file, content]
  FileInfo:
    properties:
      path: {type: string}
      kind: {$ref: FileKind}
      size_bytes: {type: integer, default: 0}
      modified_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      sha256:
        anyOf:
        - {type: string}
        - {type: 'null'}
      source_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      executable: {type: boolean, default: false}
      read_only: {type: boolean, default: false}
      is_memory: {type: boolean, default: false}
    type: object
    required: [path, kind]
  FileKind:
    type: string
    enum: [file, folder]
  FileListing:
    properties:
      entries:
        items: {$ref: FileInfo}
        type: array
      position: {type: integer}
      last_purge: {type: integer, default: 0}
    type: object
    required: [entries, position]
  FileOutcome:
    type: string
    enum: [committed, unchanged, not_staged, overtaken, forgotten, withheld]
  FileState:
    properties:
      path: {type: string}
      size_bytes: {type: integer}
      modified_at: {type: string, format: date-time}
      executable: {type: boolean, default: false}
      author: {$ref: Author}
      writer: {type: string}
      is_memory: {type: boolean}
    additionalProperties: false
    type: object
    required: [path, size_bytes, modified_at, author, writer, is_memory]
  FindSourcesReply:
    properties:
      sources:
        items: {$ref: SourceInfo}
        type: array
      total: {type: integer}
      counts:
        additionalProperties: {type: integer}
        propertyNames: {$ref: SourceStanding}
        type: object
    type: object
    required: [sources, total, counts]
  FindSourcesRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      label:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      standing:
        anyOf:
        - {$ref: SourceStanding}
        - {type: 'null'}
      offset: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 500.0, minimum: 0.0, default: 50}
    additionalProperties: false
    type: object
  FinishPullRequest:
    properties:
      client: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      position: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      chain_hash: {type: string, pattern: '^[0-9a-f]{64}$'}
    additionalProperties: false
    type: object
    required: [client, path, position, chain_hash]
  FinishReply:
    properties:
      committed: {type: boolean}
    type: object
    required: [committed]
  FinishRequest:
    properties:
      lease: {type: string, maxLength: 200}
      outcome:
        anyOf:
        - {type: string}
        - {$ref: Failure}
    additionalProperties: false
    type: object
    required: [lease, outcome]
  Finished:
    properties:
      purges_since: {type: integer}
    type: object
    required: [purges_since]
  FolderRule:
    properties:
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
      path: {type: string}
    additionalProperties: false
    type: object
    required: [path]
  Format:
    type: string
    enum: [markdown, text, pdf, docx, conversation]
  Freshness:
    type: string
    enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
  GraphEngine:
    type: string
    enum: [embedded, graphd]
  Heading:
    type: string
    enum: [sessions, decisions, lessons, preferences, facts, superseded, commits, files, errors, gaps, notes, imports]
  HindsightPlan:
    properties:
      banks:
        items: {$ref: BankPlan}
        type: array
    type: object
    required: [banks]
  HindsightStatus:
    properties:
      name: {type: string}
      state: {$ref: ProjectionState}
      behind: {type: integer, default: 0}
      detail: {type: string, default: ''}
      held: {type: integer, default: 0}
      pending: {type: integer, default: 0}
      is_under_way: {type: boolean, default: false}
    type: object
    required: [name, state]
  HindsightSyncRequest:
    properties:
      start: {$ref: SyncStart, default: last_step}
    additionalProperties: false
    type: object
  HistoryReply:
    properties:
      memories:
        items: {$ref: MemoryView}
        type: array
    type: object
    required: [memories]
  HistoryRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
    additionalProperties: false
    type: object
  HoldRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      if_unchanged_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      source: {type: string, maxLength: 16000}
      held: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [source]
  IdKeys:
    properties:
      names: {type: string, pattern: '^[0-9a-f]{64}$'}
      snapshots: {type: string, pattern: '^[0-9a-f]{64}$'}
    additionalProperties: false
    type: object
    required: [names, snapshots]
  InferredClaim:
    properties:
      outcome: {$ref: WriteOutcome}
      id: {type: string}
      reasons:
        items: {type: string}
        type: array
        default: []
      memories:
        items: {$ref: MemoryView}
        type: array
      superseded:
        items: {$ref: MemoryView}
        type: array
        default: []
      notices:
        items: {type: string}
        type: array
        default: []
      text: {type: string}
      derived_from:
        items: {type: string}
        type: array
    type: object
    required: [outcome, id, memories, text, derived_from]
  InferredReply:
    properties:
      claims:
        items: {$ref: InferredClaim}
        type: array
        default: []
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
  InjectRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      text: {type: string, maxLength: 200000}
      meeting: {type: boolean, default: false}
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [text]
  InspectReply:
    properties:
      memory: {$ref: MemoryView}
      versions:
        items: {$ref: MemoryView}
        type: array
      admission:
        anyOf:
        - {$ref: CandidateState}
        - {type: 'null'}
      attestations:
        items: {$ref: Attestation}
        type: array
        default: []
      public_key: {type: string}
      derivation:
        anyOf:
        - {$ref: Receipt-Output}
        - {type: 'null'}
      dependants:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [memory, versions, public_key]
  InspectRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      id: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [id]
  JobGroup:
    properties:
      kind: {$ref: JobKind}
      state: {$ref: JobState}
      jobs: {type: integer}
      note:
        anyOf:
        - {type: string}
        - {type: 'null'}
    type: object
    required: [kind, state, jobs, note]
  JobKind:
    type: string
    enum: [embed, extract, clean_up, distil, label, link, compare, summarise, verify, verify_by_provider, recheck,
      revalidate]
  JobState:
    type: string
    enum: [waiting, running, postponed, scheduled, paused, dead]
  JournalReply:
    properties:
      span: {$ref: Span}
      first_day: {type: string, format: date}
      last_day: {type: string, format: date}
      zone: {type: string}
      finished: {type: boolean}
      summary:
        items: {$ref: Line}
        type: array
      summary_pending: {type: boolean}
      sections:
        items: {$ref: Section}
        type: array
    type: object
    required: [span, first_day, last_day, zone, finished, summary, summary_pending, sections]
  JsonValue: {}
  JudgedMessage:
    properties:
      role: {$ref: Role-Output}
      speaker: {type: string, maxLength: 200}
      time: {type: string, format: date-time}
      parts:
        items: {$ref: Part}
        type: array
        minItems: 1
    additionalProperties: false
    type: object
    required: [role, speaker, time, parts]
  KeepFileRequest:
    properties:
      path: {type: string, maxLength: 16000}
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      former_path:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [path, sha256]
  Lane:
    type: string
    enum: [local, provider, reading]
  Lease:
    properties:
      id: {type: string}
      job:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      kind:
        anyOf:
        - {$ref: JobKind}
        - {type: 'null'}
      purpose: {type: string}
      task: {type: string}
    type: object
    required: [id, purpose, task]
  LeaseReply:
    properties:
      lease:
        anyOf:
        - {$ref: Lease}
        - {type: 'null'}
    type: object
  LeaseRequest:
    properties:
      worker: {$ref: Profile}
      lane: {$ref: Lane}
    additionalProperties: false
    type: object
    required: [worker, lane]
  LimitsReply:
    properties:
      limits: {$ref: ReadLimits}
      rules:
        items: {$ref: FolderRule}
        type: array
        default: []
    type: object
    required: [limits]
  Line:
    properties:
      text: {type: string}
      cites:
        items: {type: string}
        type: array
    additionalProperties: false
    type: object
    required: [text, cites]
  ListFilesRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      path: {type: string, maxLength: 16000, default: /}
      recursive: {type: boolean, default: false}
      unless_position:
        anyOf:
        - {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        - {type: 'null'}
    additionalProperties: false
    type: object
  ListMemoriesRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      conversation: {type: string, maxLength: 200}
      type:
        anyOf:
        - {$ref: MemoryType}
        - {type: 'null'}
      state:
        anyOf:
        - {$ref: MemoryState}
        - {type: 'null'}
      offset: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 50}
    additionalProperties: false
    type: object
    required: [conversation]
  ListPagesRequest:
    properties:
      restricted: {type: boolean, default: false}
      known:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      for_home: {type: boolean, default: false}
    additionalProperties: false
    type: object
  ListSourcesReply:
    properties:
      sources:
        items: {$ref: SourceInfo}
        type: array
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    type: object
    required: [sources, next]
  LoadCheck:
    properties:
      is_loaded: {type: boolean}
    type: object
    required: [is_loaded]
  LoadCheckRequest:
    properties:
      manifest: {$ref: Manifest}
    additionalProperties: false
    type: object
    required: [manifest]
  LoadConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      conversation: {type: string, maxLength: 200}
      saved: {$ref: SavedConversation}
      continues: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [conversation, saved]
  LoadReport:
    properties:
      entries: {type: integer}
      public_key: {type: string}
      was_loaded_before: {type: boolean, default: false}
      lacks_bars: {type: boolean, default: false}
    type: object
    required: [entries, public_key]
  LoadRequest:
    properties:
      manifest: {$ref: Manifest}
      upload: {type: string, pattern: '^[0-9a-f]{32}$'}
      bars:
        anyOf:
        - items: {$ref: PlaceBar}
          type: array
        - {type: 'null'}
        default: []
    additionalProperties: false
    type: object
    required: [manifest, upload]
  Locator:
    properties:
      lines:
        anyOf:
        - prefixItems:
          - {type: integer}
          - {type: integer}
          type: array
          maxItems: 2
          minItems: 2
        - {type: 'null'}
      page:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      section:
        anyOf:
        - {type: string}
        - {type: 'null'}
      message:
        anyOf:
        - {type: string}
        - {type: 'null'}
    additionalProperties: false
    type: object
  MakeFolderRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      exist_ok: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [path]
  Manifest:
    properties:
      format: {type: string, const: memvault export, default: memvault export}
      version: {type: integer, default: 1}
      entries: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      checksums_sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      public_key: {type: string, pattern: '^[0-9a-f]{64}$'}
      signature: {type: string, default: ''}
    additionalProperties: false
    type: object
    required: [entries, checksums_sha256, public_key]
  Matches:
    properties:
      matches:
        items: {$ref: memvault__features__files__api__Match}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [matches]
  MemoriesReply:
    properties:
      memories:
        items: {$ref: ConversationMemory}
        type: array
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [memories]
  MemoryKind:
    type: string
    enum: [claim, passage]
  MemoryPathsReply:
    properties:
      paths:
        items: {type: string}
        type: array
    type: object
    required: [paths]
  MemoryState:
    type: string
    enum: [current, archived, superseded]
  MemoryType:
    type: string
    enum: [fact, preference, event, chatter, knowledge]
  MemoryView:
    properties:
      id: {type: string}
      text: {type: string}
      status: {$ref: Freshness}
      citations:
        items: {$ref: Citation}
        type: array
      context:
        items: {type: string}
        type: array
        default: []
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability: {$ref: Reliability}
      valid_from: {type: string, format: date-time}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      recorded_at: {type: string, format: date-time}
      withdrawal:
        anyOf:
        - {$ref: Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: ClaimView}
        - {type: 'null'}
      conflicts:
        items: {$ref: Conflict}
        type: array
        default: []
    type: object
    required: [id, text, status, citations, reliability, valid_from, recorded_at]
  MendReply:
    properties:
      ok: {type: boolean}
      entries: {type: integer}
      keys: {type: integer}
      files: {type: integer}
      jobs: {type: integer}
      reindexed: {type: boolean}
      unmended:
        items: {$ref: Damage}
        type: array
      withheld:
        items: {type: string}
        type: array
      give_up:
        anyOf:
        - {type: string}
        - {type: 'null'}
      given_up: {type: boolean}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [ok, entries, keys, files, jobs, reindexed, unmended, withheld, give_up, given_up]
  MendRequest:
    properties:
      directory:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      give_up:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
  Message:
    properties:
      text: {type: string}
      role: {$ref: memvault__domain__conversation__Role, default: user}
      speaker:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      time:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [text]
  Mismatch:
    type: string
    enum: [quote, number, name, negation, hedge, question, speaker, superseded, subject, value]
  MoveFileRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      to: {type: string, maxLength: 16000}
      replace: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [path, to]
  NarrativeTime:
    properties:
      day: {type: integer, maximum: 1000000000.0, minimum: 1.0, default: 1}
      time_of_day: {$ref: TimeOfDay, default: morning}
    additionalProperties: false
    type: object
  NearDuplicate:
    properties:
      name: {type: string}
      other: {type: string}
      likeness: {type: number}
    type: object
    required: [name, other, likeness]
  NeighboursRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      entity: {type: string, maxLength: 200}
      hops: {type: integer, maximum: 5.0, minimum: 1.0, default: 3}
      relations:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 50
        default: []
      offset: {type: integer, maximum: 1000000000.0, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 500.0, minimum: 1.0, default: 50}
    additionalProperties: false
    type: object
    required: [entity]
  NewBackup:
    properties:
      id: {type: string}
      created_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      entries: {type: integer, default: 0}
      problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
      files_copied: {type: integer}
      pruned: {type: integer}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [id, files_copied, pruned]
  NewToken:
    properties:
      id: {type: string}
      name: {type: string}
      contract: {$ref: Contract}
      revoked: {type: boolean}
      recorded_at: {type: string, format: date-time}
      token: {type: string}
    type: object
    required: [id, name, contract, revoked, recorded_at, token]
  Objects:
    properties:
      contents:
        items: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
        type: array
      last_is_cut: {type: boolean}
    type: object
    required: [contents, last_is_cut]
  ObjectsRequest:
    properties:
      names:
        items: {type: string, pattern: '^[0-9a-f]{64}$'}
        type: array
        maxItems: 500
        minItems: 1
      offset: {type: integer, minimum: 0.0, default: 0}
    additionalProperties: false
    type: object
    required: [names]
  Occasion:
    type: string
    enum: [start, compaction, prompt]
  Offer:
    properties:
      manifest: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      keyring: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      keyring_sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      standing:
        anyOf:
        - {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
        - {type: 'null'}
      standing_sha256:
        anyOf:
        - {type: string, pattern: '^[0-9a-f]{64}$'}
        - {type: 'null'}
      purged:
        items: {type: string}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [manifest, keyring, keyring_sha256, purged]
  OffloadReply:
    properties:
      receipt: {type: string}
    type: object
    required: [receipt]
  OffloadRequest:
    properties:
      event: {$ref: CapturedEvent}
    additionalProperties: false
    type: object
    required: [event]
  OntologyReply:
    properties:
      version: {type: integer}
      terms:
        items: {$ref: Term}
        type: array
      in_shadow: {type: integer}
    type: object
    required: [version, terms, in_shadow]
  OpenEpisodeRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      task: {type: string, maxLength: 500}
    additionalProperties: false
    type: object
    required: [task]
  OpenReply:
    properties:
      memory: {$ref: MemoryView}
      passages:
        items: {$ref: MemoryView}
        type: array
    type: object
    required: [memory, passages]
  OpenRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      id: {type: string, maxLength: 200}
      around: {type: integer, maximum: 20.0, minimum: 0.0, default: 2}
    additionalProperties: false
    type: object
    required: [id]
  OriginalRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      source: {type: string, maxLength: 16000}
      snapshot:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [source]
  Outcome:
    type: string
    enum: [auto_activate, activate_ttl, quarantine, discard]
  OutgoingDocument:
    properties:
      document_id: {type: string}
      content: {type: string}
      timestamp: {type: string}
      tags:
        items: {type: string}
        type: array
      metadata:
        additionalProperties: {type: string}
        type: object
    type: object
    required: [document_id, content, timestamp, tags, metadata]
  Page:
    properties:
      path: {type: string, maxLength: 16000}
      stamp: {type: string}
      text: {type: string}
      marks:
        items: {type: string}
        type: array
    type: object
    required: [path, stamp, text, marks]
  PageListing:
    properties:
      vault: {type: string}
      cursor: {type: string}
      contents:
        anyOf:
        - {$ref: Contents}
        - {type: 'null'}
    type: object
    required: [vault, cursor]
  PageRequest:
    properties:
      entries: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      with_secrets: {type: boolean, default: false}
      after: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
    additionalProperties: false
    type: object
    required: [entries]
  PageSwitches:
    properties:
      enabled: {type: boolean, default: true}
      restricted: {type: boolean, default: false}
    additionalProperties: false
    type: object
  PagesStatus:
    properties:
      enabled: {type: boolean}
      folder: {type: string}
      pages: {type: integer}
      lag: {type: integer}
      synced_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      notices:
        items: {type: string}
        type: array
    type: object
    required: [enabled, folder, pages, lag, synced_at, notices]
  Part:
    properties:
      type: {$ref: MemoryType}
      importance: {type: number, maximum: 1.0, minimum: 0.0}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      judge: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
      text: {type: string, maxLength: 32000}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      superseded_by:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [type, importance, judge, id, text]
  PartRequest:
    properties:
      upload: {type: string, pattern: '^[0-9a-f]{32}$'}
      number: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      content: {type: string, contentEncoding: base64}
    additionalProperties: false
    type: object
    required: [upload, number, content]
  Pass:
    properties:
      secret: {type: string}
      expires_at: {type: string, format: date-time}
    type: object
    required: [secret, expires_at]
  PassRequest:
    properties:
      once: {type: boolean, default: false}
    additionalProperties: false
    type: object
  Path:
    properties:
      entities:
        items: {$ref: Entity}
        type: array
      edges:
        items: {$ref: Edge}
        type: array
      holds: {type: boolean}
      valid_from:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      status: {$ref: Freshness}
      confidence:
        anyOf:
        - {type: number}
        - {type: 'null'}
    type: object
    required: [entities, edges, holds, valid_from, valid_to, status, confidence]
  PathRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      path: {type: string, maxLength: 16000, default: /}
    additionalProperties: false
    type: object
  PathsReply:
    properties:
      paths:
        items: {$ref: Path}
        type: array
      engine: {$ref: GraphEngine}
    type: object
    required: [paths, engine]
  PathsRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      start: {type: string, maxLength: 200}
      goal: {type: string, maxLength: 200}
      hops: {type: integer, maximum: 5.0, minimum: 1.0, default: 3}
      relations:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 50
        default: []
      limit: {type: integer, maximum: 50.0, minimum: 1.0, default: 5}
    additionalProperties: false
    type: object
    required: [start, goal]
  PauseRequest:
    properties:
      paused: {type: boolean}
    additionalProperties: false
    type: object
    required: [paused]
  Persona:
    properties:
      name: {type: string, maxLength: 200}
      description: {type: string, maxLength: 4000, default: ''}
      traits:
        items: {type: string, maxLength: 300}
        type: array
        maxItems: 30
        default: []
      backstory: {type: string, maxLength: 4000, default: ''}
      boundaries:
        items: {type: string, maxLength: 300}
        type: array
        maxItems: 30
        default: []
    additionalProperties: false
    type: object
    required: [name]
  Picture:
    properties:
      png: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
    type: object
    required: [png]
  PictureRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      source: {type: string, maxLength: 16000}
      snapshot:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      page: {type: integer, maximum: 1000000.0, minimum: 1.0}
      quotes:
        items: {type: string, maxLength: 16000}
        type: array
        maxItems: 100
        default: []
    additionalProperties: false
    type: object
    required: [source, page]
  PieceRequest:
    properties:
      entries: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      with_secrets: {type: boolean, default: false}
      source: {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      reader:
        anyOf:
        - {type: string, pattern: '^[a-z0-9_-]{1,32}/[a-z0-9.+_-]{1,64}$'}
        - {type: 'null'}
      offset: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
    additionalProperties: false
    type: object
    required: [entries, source, sha256]
  Place:
    properties:
      id: {type: string}
      path: {type: string}
      client:
        anyOf:
        - {type: string}
        - {type: 'null'}
      in_reach: {type: boolean, default: false}
      in_home: {type: boolean, default: false}
      belongs_to:
        anyOf:
        - {type: string}
        - {type: 'null'}
      newest_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      purges_behind: {type: integer, default: 0}
    type: object
    required: [id, path]
  PlaceBar:
    properties:
      workspace: {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
      id: {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
    additionalProperties: false
    type: object
    required: [workspace, id]
  PlacesReply:
    properties:
      places:
        items: {$ref: Place}
        type: array
    type: object
    required: [places]
  Policy:
    properties:
      retention: {$ref: Retention}
      pages: {$ref: PageSwitches}
      default_sensitivity: {$ref: Sensitivity, default: medium}
      default_domain: {$ref: Domain, default: professional}
      rules:
        items: {$ref: FolderRule}
        type: array
        default: []
    additionalProperties: false
    type: object
  PolicyReply:
    properties:
      policy: {$ref: Policy}
      overruled:
        items: {type: string}
        type: array
    type: object
    required: [policy, overruled]
  PolicyRequest:
    properties:
      values:
        additionalProperties:
          anyOf:
          - {type: boolean}
          - {type: number}
          - {type: string, maxLength: 200}
        propertyNames: {maxLength: 200}
        type: object
      rules:
        items: {$ref: FolderRule}
        type: array
        default: []
      lift:
        items: {type: string, maxLength: 16000}
        type: array
        default: []
    additionalProperties: false
    type: object
  Preview:
    properties:
      sha256: {type: string}
      passages: {type: integer}
      secret_count: {type: integer, default: 0}
      secrets:
        items: {$ref: SecretPreview}
        type: array
        default: []
      warnings:
        items: {type: string}
        type: array
        default: []
      flags:
        items: {$ref: Reason}
        type: array
        default: []
    type: object
    required: [sha256, passages]
  Priority:
    type: integer
    enum: [0, 5, 10, 20]
  Profile:
    properties:
      name: {type: string, maxLength: 200}
      version: {type: string, maxLength: 500}
      embedder:
        anyOf:
        - {type: string, maxLength: 500}
        - {type: 'null'}
      provider:
        anyOf:
        - {type: string, maxLength: 500}
        - {type: 'null'}
      reaches_broker: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [name, version]
  ProjectionState:
    type: string
    enum: [current, behind, down, 'off']
  ProjectionStatus:
    properties:
      name: {type: string}
      state: {$ref: ProjectionState}
      behind: {type: integer, default: 0}
      detail: {type: string, default: ''}
    type: object
    required: [name, state]
  ProjectionsReply:
    properties:
      projections:
        items: {$ref: ProjectionStatus}
        type: array
    type: object
    required: [projections]
  Proof:
    properties:
      format: {type: string, const: memvault proof 1}
      question: {type: string}
      as_of: {type: string, format: date-time}
      known_at: {type: string, format: date-time}
      state: {$ref: RecallState}
      sentences:
        items: {$ref: Sentence}
        type: array
      memories:
        items: {$ref: ProvenMemory}
        type: array
      snapshots:
        items: {$ref: ProvenSnapshot}
        type: array
      checkpoint: {$ref: Checkpoint}
      signature: {type: string, default: ''}
    type: object
    required: [format, question, as_of, known_at, state, sentences, memories, snapshots, checkpoint]
  Proposal:
    properties:
      selection: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      engine: {$ref: Engine}
      ids:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 200
    additionalProperties: false
    type: object
    required: [selection, engine, ids]
  ProveRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      question: {type: string, maxLength: 8000}
      angle: {$ref: Angle, default: answer}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      include_shared: {type: boolean, default: false}
      snapshots: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [question]
  ProvenMemory:
    properties:
      id: {type: string}
      text: {type: string}
      citations:
        items: {$ref: Citation}
        type: array
      entry: {$ref: DisclosedEntry}
      attestations:
        items: {$ref: DisclosedEntry}
        type: array
    type: object
    required: [id, text, citations, entry, attestations]
  ProvenSnapshot:
    properties:
      source_id: {type: string}
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      entry:
        anyOf:
        - {$ref: DisclosedEntry}
        - {type: 'null'}
      content:
        anyOf:
        - {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
        - {type: 'null'}
      text:
        anyOf:
        - {type: string}
        - {type: 'null'}
      left_out:
        anyOf:
        - {type: string}
        - {type: 'null'}
    type: object
    required: [source_id, sha256, entry]
  Provenance:
    properties:
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
      kind:
        anyOf:
        - {$ref: SourceKind}
        - {type: 'null'}
      owner:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      reason:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      let_in: {type: boolean, default: false}
      extract:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
    additionalProperties: false
    type: object
  ProviderReply:
    properties:
      provider:
        anyOf:
        - {type: string}
        - {type: 'null'}
      paused: {type: boolean}
      outage:
        anyOf:
        - {type: string}
        - {type: 'null'}
      tokens_today: {type: integer}
      daily_tokens: {type: integer}
      usage:
        items: {$ref: DayUsage}
        type: array
    type: object
    required: [provider, paused, outage, tokens_today, daily_tokens, usage]
  PurgePlan:
    properties:
      id: {type: string}
      name: {type: string}
      sources: {type: integer}
      memories: {type: integer}
      snapshots: {type: integer}
      events: {type: integer}
      episodes: {type: integer, default: 0}
      reissued: {type: integer}
      same_bytes:
        items: {type: string}
        type: array
      on_hold:
        items: {type: string}
        type: array
      copies:
        items: {$ref: Copy}
        type: array
        default: []
      remaining:
        items: {type: string}
        type: array
        default: []
      digest: {type: string, default: ''}
    type: object
    required: [id, name, sources, memories, snapshots, events, reissued, same_bytes, on_hold]
  PurgePlanRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      target: {type: string, maxLength: 16000}
    additionalProperties: false
    type: object
    required: [target]
  PurgeRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      target: {type: string, maxLength: 16000}
      confirm: {type: string, maxLength: 16000}
      plan:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [target, confirm]
  Query-Input:
    properties:
      steps:
        items:
          oneOf:
          - {$ref: Select}
          - {$ref: At}
          - {$ref: Decay}
          - {$ref: Rank}
          - {$ref: Combine-Input}
          - {$ref: Resolve}
          - {$ref: Require}
          - {$ref: Compose}
        type: array
        maxItems: 32
        minItems: 1
    additionalProperties: false
    type: object
    required: [steps]
  Query-Output:
    properties:
      steps:
        items:
          oneOf:
          - {$ref: Select}
          - {$ref: At}
          - {$ref: Decay}
          - {$ref: Rank}
          - {$ref: Combine-Output}
          - {$ref: Resolve}
          - {$ref: Require}
          - {$ref: Compose}
        type: array
        maxItems: 32
        minItems: 1
    additionalProperties: false
    type: object
    required: [steps]
  QueryRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      query: {$ref: Query-Input}
      explain: {type: boolean, default: false}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
      include_shared: {type: boolean, default: false}
      episode:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [query]
  Queue:
    type: string
    enum: [admission, staleness, conflict, permission, new_type, ontology]
  Rank:
    properties:
      step: {type: string, const: rank, default: rank}
      by:
        type: string
        enum: [relevance, confidence, recency, reliability]
    additionalProperties: false
    type: object
    required: [by]
  ReadFileRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      path: {type: string, maxLength: 16000, default: /}
      with_memories: {type: boolean, default: false}
    additionalProperties: false
    type: object
  ReadLimits:
    properties:
      text_mib: {type: integer, exclusiveMinimum: 0.0, default: 32}
      document_mib: {type: integer, exclusiveMinimum: 0.0, default: 128}
      unzipped_mib: {type: integer, exclusiveMinimum: 0.0, default: 512}
      parse_seconds: {type: number, maximum: 86400.0, exclusiveMinimum: 0.0, default: 120}
      parse_memory_mib: {type: integer, exclusiveMinimum: 0.0, default: 2048}
    additionalProperties: false
    type: object
  ReadSourceRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      source: {type: string, maxLength: 16000}
      snapshot:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      cited:
        items: {$ref: Cited}
        type: array
        maxItems: 100
        default: []
      offset:
        anyOf:
        - {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        - {type: 'null'}
      limit: {type: integer, maximum: 1000.0, minimum: 1.0, default: 200}
    additionalProperties: false
    type: object
    required: [source]
  Reader:
    properties:
      name: {type: string}
      times: {type: integer}
      first: {type: string, format: date-time}
      last: {type: string, format: date-time}
    type: object
    required: [name, times, first, last]
  ReadersReply:
    properties:
      readers:
        items: {$ref: Reader}
        type: array
    type: object
    required: [readers]
  ReadersRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      id: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [id]
  Reason:
    type: string
    enum: [supported, temporary, unsupported, uncertain, restricted, legal, medical, financial, conflict, permission_risk,
      instructs_agent, self_attested, new_type, manual, edited_on_both_sides]
  RebuildReply:
    properties:
      workspaces: {type: integer}
      memories: {type: integer}
    type: object
    required: [workspaces, memories]
  RecallInConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      conversation: {type: string, maxLength: 200}
      query: {type: string, maxLength: 8000}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 10}
    additionalProperties: false
    type: object
    required: [conversation, query]
  RecallReply:
    properties:
      state: {$ref: RecallState}
      results:
        items: {$ref: Result}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
      engines:
        items: {$ref: EngineReport}
        type: array
        default: []
      unmentioned:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
      considered:
        anyOf:
        - items: {$ref: Considered}
          type: array
        - {type: 'null'}
      withheld:
        items: {type: string}
        type: array
        default: []
      receipt: {$ref: Receipt-Output}
    type: object
    required: [state, results, receipt]
  RecallRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      query: {type: string, maxLength: 8000}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 10}
      effort: {$ref: Effort, default: fast}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      type:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      half_life_days:
        anyOf:
        - {type: number, maximum: 1000000.0, minimum: 0.001}
        - {type: 'null'}
      budget_tokens:
        anyOf:
        - {type: integer, exclusiveMinimum: 0.0}
        - {type: 'null'}
      explain: {type: boolean, default: false}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
      include_shared: {type: boolean, default: false}
      engines:
        anyOf:
        - items: {$ref: Engine}
          type: array
          maxItems: 4
          minItems: 1
        - {type: 'null'}
      working_set_id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      episode:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      usefulness: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [query]
  RecallState:
    type: string
    enum: [current, stale, changed_needs_review, conflicting, restricted, unavailable, forbidden, no_evidence]
  Receipt-Input:
    properties:
      workspace: {type: string, maxLength: 200}
      shared:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 1000
        default: []
      query: {$ref: Query-Input}
      position: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      chain_hash: {type: string, maxLength: 200}
      clock: {type: string, format: date-time}
      contract: {$ref: Contract}
      ranker: {type: string, maxLength: 200}
      embedder:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      reranker:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      proposals:
        items: {$ref: Proposal}
        type: array
        maxItems: 10000
        default: []
      results:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 6400
    additionalProperties: false
    type: object
    required: [workspace, query, position, chain_hash, clock, contract, ranker, results]
  Receipt-Output:
    properties:
      workspace: {type: string, maxLength: 200}
      shared:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 1000
        default: []
      query: {$ref: Query-Output}
      position: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      chain_hash: {type: string, maxLength: 200}
      clock: {type: string, format: date-time}
      contract: {$ref: Contract}
      ranker: {type: string, maxLength: 200}
      embedder:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      reranker:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      proposals:
        items: {$ref: Proposal}
        type: array
        maxItems: 10000
        default: []
      results:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 6400
    additionalProperties: false
    type: object
    required: [workspace, query, position, chain_hash, clock, contract, ranker, results]
  ReconcileReply:
    properties:
      subject: {$ref: Reconciled}
      key:
        anyOf:
        - {$ref: Reconciled}
        - {type: 'null'}
    type: object
    required: [subject]
  ReconcileRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      subject: {type: string, maxLength: 200}
      key:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [subject]
  Reconciled:
    properties:
      match: {$ref: memvault__core__memory__api__Match}
      name: {type: string}
      similar:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [match, name]
  RedeemActionRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      id: {type: string, maxLength: 200}
      content: {type: string, maxLength: 200000}
    additionalProperties: false
    type: object
    required: [id, content]
  Relation:
    properties:
      subject: {type: string}
      predicate: {type: string}
      object: {type: string}
    additionalProperties: false
    type: object
    required: [subject, predicate, object]
  Reliability:
    type: string
    enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
  RememberInConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      conversation: {type: string, maxLength: 200}
      text: {type: string, maxLength: 1200}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      type:
        type: string
        enum: [fact, preference, event]
        default: fact
      importance: {type: number, maximum: 1.0, minimum: 0.0, default: 0.9}
    additionalProperties: false
    type: object
    required: [conversation, text]
  RememberRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      valid_from:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      valid_to:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      utc_offset_minutes: {type: integer, exclusiveMaximum: 1440.0, exclusiveMinimum: -1440.0, default: 0}
      text: {type: string, maxLength: 200000}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      value:
        anyOf:
        - {type: string, maxLength: 500}
        - {type: 'null'}
      type: {type: string, maxLength: 200, default: fact}
      said_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      cites:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      quote:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      as_agent: {type: boolean, default: false}
      session:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      replaces:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 20
        default: []
      reliability:
        anyOf:
        - {$ref: Reliability}
        - {type: 'null'}
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [text]
  RemoveFileRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      recursive: {type: boolean, default: false}
      replaces:
        anyOf:
        - items: {type: string, pattern: '^[0-9a-f]{64}$'}
          type: array
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [path]
  RenameRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      kind: {$ref: TermKind, default: relation}
      name: {type: string, maxLength: 200}
      target: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [name, target]
  ReplacementRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
      confirmed: {type: boolean}
      by:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id, confirmed]
  ReplayOutcome:
    type: string
    enum: [exact, mismatch, missing_inputs, unavailable_models, integrity_unknown]
  ReplayReply:
    properties:
      outcome: {$ref: ReplayOutcome}
      detail: {type: string}
      results:
        items: {$ref: Result}
        type: array
        default: []
    type: object
    required: [outcome, detail]
  ReplayRequest:
    properties:
      receipt:
        anyOf:
        - {$ref: Receipt-Input}
        - {type: 'null'}
      id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      workspace: {type: string, maxLength: 200, default: default}
    additionalProperties: false
    type: object
  Reply:
    properties: {}
    type: object
  ReportRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      episode: {type: string, maxLength: 200}
      outcome: {$ref: EpisodeOutcome}
      used:
        anyOf:
        - items: {type: string, maxLength: 200}
          type: array
          maxItems: 1000
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [episode, outcome]
  Request:
    properties: {}
    additionalProperties: false
    type: object
  RequestActionRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
      content: {type: string, maxLength: 200000}
      memories:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 100
        default: []
    additionalProperties: false
    type: object
    required: [content]
  Require:
    properties:
      step: {type: string, const: require, default: require}
      statuses:
        items: {$ref: Freshness}
        type: array
        maxItems: 8
    additionalProperties: false
    type: object
    required: [statuses]
  ReserveRequest:
    properties:
      lease: {type: string, maxLength: 200}
      tokens: {type: integer, maximum: 100000000.0, minimum: 0.0}
    additionalProperties: false
    type: object
    required: [lease, tokens]
  Resolve:
    properties:
      step: {type: string, const: resolve, default: resolve}
    additionalProperties: false
    type: object
  Restoration:
    properties:
      backup: {type: string}
      entries: {type: integer}
      at_micros: {type: integer}
      signature: {type: string, default: ''}
    additionalProperties: false
    type: object
    required: [backup, entries, at_micros]
  RestoreAttempt:
    properties:
      id: {type: string}
      asked_at: {type: string, format: date-time}
      restored:
        anyOf:
        - {$ref: Restored}
        - {type: 'null'}
      problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
    type: object
    required: [id, asked_at]
  RestoreRequest:
    properties:
      directory: {type: string, maxLength: 16000}
      id: {type: string, maxLength: 200}
      confirm: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [directory, id, confirm]
  Restored:
    properties:
      id: {type: string}
      entries: {type: integer}
      purges_reapplied: {type: integer}
      restrictions_reapplied: {type: integer, default: 0}
      safety_backup:
        anyOf:
        - {type: string}
        - {type: 'null'}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [id, entries, purges_reapplied, safety_backup]
  Result:
    properties:
      id: {type: string}
      text: {type: string}
      status: {$ref: Freshness}
      citations:
        items: {$ref: Citation}
        type: array
      context:
        items: {type: string}
        type: array
        default: []
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability: {$ref: Reliability}
      valid_from: {type: string, format: date-time}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      recorded_at: {type: string, format: date-time}
      withdrawal:
        anyOf:
        - {$ref: Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: ClaimView}
        - {type: 'null'}
      conflicts:
        items: {$ref: Conflict}
        type: array
        default: []
      workspace: {type: string}
      score: {type: number}
      engine: {$ref: Engine, default: local}
      seems_to_update:
        anyOf:
        - {type: string}
        - {type: 'null'}
      usefulness:
        anyOf:
        - {$ref: Usefulness}
        - {type: 'null'}
      duplicates:
        items: {type: string}
        type: array
        default: []
      explanation:
        anyOf:
        - {$ref: ScoreBreakdown}
        - {type: 'null'}
    type: object
    required: [id, text, status, citations, reliability, valid_from, recorded_at, workspace, score]
  ResyncRequest:
    properties:
      name: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [name]
  Retention:
    properties:
      session_days:
        anyOf:
        - {type: number, exclusiveMinimum: 0.0}
        - {type: 'null'}
      restricted_days:
        anyOf:
        - {type: number, exclusiveMinimum: 0.0}
        - {type: 'null'}
      rejected_days:
        anyOf:
        - {type: number, exclusiveMinimum: 0.0}
        - {type: 'null'}
    additionalProperties: false
    type: object
  RetireRequest:
    properties:
      place: {type: string, maxLength: 16000}
      confirm: {type: string, maxLength: 16000}
    additionalProperties: false
    type: object
    required: [place, confirm]
  RetractRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      if_unchanged_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      id: {type: string, maxLength: 200}
      reason:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id]
  ReviewGroup:
    properties:
      id: {type: string}
      queue: {$ref: Queue}
      blocked_by: {type: string}
      question: {type: string}
      count: {type: integer}
      items:
        items: {$ref: MemoryView}
        type: array
      pinned_ids:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [id, queue, blocked_by, question, count, items]
  ReviewReply:
    properties:
      groups:
        items: {$ref: ReviewGroup}
        type: array
      pending_verification: {type: integer}
    type: object
    required: [groups, pending_verification]
  RevokeRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      if_unchanged_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      target: {type: string, maxLength: 16000}
      revoked: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [target]
  RevokeTokenRequest:
    properties:
      name: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [name]
  Right:
    type: string
    enum: [read, write, capture, curate, work, manage]
  Role-Output:
    type: string
    enum: [user, assistant, system]
  RuleRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
      state: {$ref: RulingState, default: ratified}
      name:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [id]
  RulingKind:
    type: string
    enum: [subject_alias, key_alias, cardinality, split, update, type]
  RulingState:
    type: string
    enum: [proposed, ratified, dismissed, reverted]
  RulingView:
    properties:
      id: {type: string}
      kind: {$ref: RulingKind}
      name: {type: string}
      target: {type: string}
      claims:
        items: {type: string}
        type: array
        default: []
      state: {$ref: RulingState}
      score: {type: number, default: 0}
      why: {type: string, default: ''}
    type: object
    required: [id, kind, name, target, state]
  RunJobsReply:
    properties:
      remaining: {type: integer}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [remaining]
  RunJobsRequest:
    properties:
      workspace:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      kinds:
        items: {$ref: JobKind}
        type: array
        default: [embed, extract, clean_up, distil, label, link, compare, summarise, verify, verify_by_provider,
          recheck, revalidate]
      seconds: {type: number, maximum: 60.0, minimum: 0.0, default: 2}
      retry: {type: boolean, default: false}
      source:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
    additionalProperties: false
    type: object
  Safeguards:
    properties:
      configuration:
        items: {$ref: Check}
        type: array
      is_stack: {type: boolean}
      off_disk_backup_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      recovery_key_exported: {type: boolean}
    type: object
    required: [configuration, is_stack, off_disk_backup_at, recovery_key_exported]
  SavedConversation:
    properties:
      persona:
        anyOf:
        - {$ref: Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      follows_story:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
      sensitivity:
        anyOf:
        - {$ref: Sensitivity}
        - {type: 'null'}
      domain:
        anyOf:
        - {$ref: Domain}
        - {type: 'null'}
      format: {type: integer, const: 1}
      messages:
        items: {$ref: JudgedMessage}
        type: array
      knowledge:
        items: {$ref: SavedKnowledge}
        type: array
        default: []
    additionalProperties: false
    type: object
    required: [format, messages]
  SavedKnowledge:
    properties:
      text: {type: string, maxLength: 1200}
      cites:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 200
        minItems: 1
      judge: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [text, cites, judge]
  ScoreBreakdown:
    properties:
      parts:
        additionalProperties: {type: number}
        type: object
      signals:
        additionalProperties: {type: number}
        type: object
      matched:
        items: {type: string}
        type: array
    type: object
    required: [parts, signals, matched]
  ScreenReply:
    properties:
      forgotten:
        items: {type: boolean}
        type: array
    type: object
    required: [forgotten]
  SearchFilesRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      path: {type: string, maxLength: 16000, default: /}
      query: {type: string, maxLength: 8000}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 10}
    additionalProperties: false
    type: object
    required: [query]
  SecretPreview:
    properties:
      kind: {type: string}
      where: {type: string}
      masked: {type: string}
    type: object
    required: [kind, where, masked]
  Section:
    properties:
      heading: {$ref: Heading}
      lines:
        items: {$ref: Line}
        type: array
      left_out: {type: integer}
    additionalProperties: false
    type: object
    required: [heading, lines, left_out]
  Select:
    properties:
      step: {type: string, const: select, default: select}
      text:
        anyOf:
        - {type: string, maxLength: 8000}
        - {type: 'null'}
      ids:
        anyOf:
        - items: {type: string, maxLength: 200}
          type: array
          maxItems: 200
          minItems: 1
        - {type: 'null'}
      subject:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      type:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      limit: {type: integer, maximum: 200.0, minimum: 1.0, default: 200}
      effort: {$ref: Effort, default: fast}
      engines:
        items: {$ref: Engine}
        type: array
        maxItems: 4
        minItems: 1
        default: [local]
      working_set_id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      statuses:
        anyOf:
        - items: {$ref: Freshness}
          type: array
          maxItems: 8
        - {type: 'null'}
      usefulness: {type: boolean, default: true}
    additionalProperties: false
    type: object
  Sensitivity:
    type: string
    enum: [low, medium, high, restricted]
  Sentence:
    properties:
      text: {type: string}
      cites:
        items: {type: string}
        type: array
    type: object
    required: [text, cites]
  ServedMemory:
    properties:
      id: {type: string}
      text: {type: string}
      status: {$ref: Freshness}
      citations:
        items: {$ref: Citation}
        type: array
      context:
        items: {type: string}
        type: array
        default: []
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability: {$ref: Reliability}
      valid_from: {type: string, format: date-time}
      valid_to:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      recorded_at: {type: string, format: date-time}
      withdrawal:
        anyOf:
        - {$ref: Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: ClaimView}
        - {type: 'null'}
      conflicts:
        items: {$ref: Conflict}
        type: array
        default: []
      usefulness:
        anyOf:
        - {$ref: Usefulness}
        - {type: 'null'}
      credited: {type: boolean}
    type: object
    required: [id, text, status, citations, reliability, valid_from, recorded_at, credited]
  SessionView:
    properties:
      working_set_id: {type: string}
      agent: {type: string}
      agent_session: {type: string}
      project:
        anyOf:
        - {type: string}
        - {type: 'null'}
      goal:
        anyOf:
        - {type: string}
        - {type: 'null'}
      started_at: {type: string, format: date-time}
      last_event_at: {type: string, format: date-time}
      events: {type: integer}
      gaps: {type: integer}
      coverage: {$ref: Coverage}
      injected:
        items: {type: string}
        type: array
    type: object
    required: [working_set_id, agent, agent_session, project, goal, started_at, last_event_at, events, gaps, coverage,
      injected]
  SessionsReply:
    properties:
      sessions:
        items: {$ref: SessionView}
        type: array
    type: object
    required: [sessions]
  SetMemoryPathsRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      paths:
        items: {type: string, maxLength: 16000}
        type: array
        maxItems: 200
    additionalProperties: false
    type: object
    required: [paths]
  SettleRequest:
    properties:
      lease: {type: string, maxLength: 200}
      input_tokens: {type: integer, maximum: 100000000.0, minimum: 0.0}
      output_tokens: {type: integer, maximum: 100000000.0, minimum: 0.0}
    additionalProperties: false
    type: object
    required: [lease, input_tokens, output_tokens]
  ShareRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      shared: {type: boolean, default: true}
    additionalProperties: false
    type: object
  SignRequest:
    properties:
      entries: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      checksums_sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
    additionalProperties: false
    type: object
    required: [entries, checksums_sha256]
  Signals:
    properties:
      verification: {$ref: Verification}
      restricted: {type: boolean, default: false}
      conflict: {type: boolean, default: false}
      self_attested: {type: boolean, default: false}
      new_type: {type: boolean, default: false}
      temporary: {type: boolean, default: false}
      manual: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [verification]
  SnapshotInfo:
    properties:
      sha256: {type: string}
      size_bytes: {type: integer}
      format: {$ref: Format}
      reader: {type: string}
      previous:
        anyOf:
        - {type: string}
        - {type: 'null'}
      label: {type: string}
      owner: {type: string}
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      import_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      warnings:
        items: {type: string}
        type: array
        default: []
      stands_for:
        items: {type: string}
        type: array
        default: []
      recorded_at: {type: string, format: date-time}
    type: object
    required: [sha256, size_bytes, format, reader, label, owner, recorded_at]
  Source:
    properties:
      kind: {$ref: SourceKind}
      label: {type: string}
      location: {type: string}
      origin_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      client:
        anyOf:
        - {type: string}
        - {type: 'null'}
      former_clients:
        items: {type: string}
        type: array
        default: []
      root:
        anyOf:
        - {type: string}
        - {type: 'null'}
      aliases:
        items: {type: string}
        type: array
        default: []
      snapshot: {type: string}
      format: {$ref: Format}
      state: {$ref: SourceState, default: present}
      state_reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      missing_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      revoked: {type: boolean, default: false}
      on_hold: {type: boolean, default: false}
      edited_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      sensitivity: {$ref: Sensitivity}
      domain: {$ref: Domain}
      reliability: {$ref: Reliability}
      chosen:
        items: {type: string}
        type: array
        default: []
      extract: {type: boolean, default: false}
      tags:
        items: {type: string}
        type: array
        default: []
      links:
        items: {type: string}
        type: array
        default: []
      file:
        anyOf:
        - {$ref: FileState}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [kind, label, location, snapshot, format, sensitivity, domain, reliability]
  SourceInfo:
    properties:
      kind: {$ref: SourceKind}
      label: {type: string}
      location: {type: string}
      origin_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      client:
        anyOf:
        - {type: string}
        - {type: 'null'}
      former_clients:
        items: {type: string}
        type: array
        default: []
      root:
        anyOf:
        - {type: string}
        - {type: 'null'}
      aliases:
        items: {type: string}
        type: array
        default: []
      snapshot: {type: string}
      format: {$ref: Format}
      state: {$ref: SourceState, default: present}
      state_reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      missing_since:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      revoked: {type: boolean, default: false}
      on_hold: {type: boolean, default: false}
      edited_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      sensitivity: {$ref: Sensitivity}
      domain: {$ref: Domain}
      reliability: {$ref: Reliability}
      chosen:
        items: {type: string}
        type: array
        default: []
      extract: {type: boolean, default: false}
      tags:
        items: {type: string}
        type: array
        default: []
      links:
        items: {type: string}
        type: array
        default: []
      file:
        anyOf:
        - {$ref: FileState}
        - {type: 'null'}
      id: {type: string}
      version: {type: integer}
      recorded_at: {type: string, format: date-time}
    type: object
    required: [kind, label, location, snapshot, format, sensitivity, domain, reliability, id, version, recorded_at]
  SourceKind:
    type: string
    enum: [file, web_page, email, record, note, session]
  SourceReply:
    properties:
      source: {$ref: SourceInfo}
      snapshots:
        items: {$ref: SnapshotInfo}
        type: array
      passages: {type: integer}
    type: object
    required: [source, snapshots, passages]
  SourceRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      source: {type: string, maxLength: 16000}
    additionalProperties: false
    type: object
    required: [source]
  SourceStanding:
    type: string
    enum: [present, missing, unavailable, on_hold, revoked]
  SourceState:
    type: string
    enum: [present, missing, unavailable]
  SourceText:
    properties:
      source: {$ref: SourceInfo}
      snapshot: {$ref: SnapshotInfo}
      blocks:
        items: {$ref: Block}
        type: array
      offset: {type: integer}
      total: {type: integer}
    type: object
    required: [source, snapshot, blocks, offset, total]
  SourcesPage:
    properties:
      sources:
        items: {$ref: ExportedSource}
        type: array
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    type: object
    required: [sources, next]
  Span:
    type: string
    enum: [day, week, month]
  StageTypeRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      type: {type: string, maxLength: 200}
      stage: {$ref: TypeStage}
    additionalProperties: false
    type: object
    required: [type, stage]
  StagedFile:
    properties:
      source_id:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      source_version:
        anyOf:
        - {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        - {type: 'null'}
      least: {$ref: Classes}
      origin_id:
        anyOf:
        - {type: string, pattern: '^[0-9a-f]{64}$'}
        - {type: 'null'}
      reread: {type: boolean, default: false}
      location: {type: string, maxLength: 16000}
      client:
        anyOf:
        - {type: string, maxLength: 200}
        - {type: 'null'}
      root:
        anyOf:
        - {type: string, maxLength: 16000}
        - {type: 'null'}
      label: {type: string, maxLength: 16000}
      aliases:
        items: {type: string, maxLength: 16000}
        type: array
        maxItems: 32
        default: []
      format: {$ref: Format}
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
    additionalProperties: false
    type: object
    required: [location, label, format, sha256]
  StagedKey:
    properties:
      sha256: {type: string, pattern: '^[0-9a-f]{64}$'}
      format: {$ref: Format}
    additionalProperties: false
    type: object
    required: [sha256, format]
  Standing:
    properties:
      id: {type: string}
      revoked: {type: boolean}
      on_hold: {type: boolean}
      copies:
        items: {$ref: Copy}
        type: array
        default: []
    type: object
    required: [id, revoked, on_hold]
  StatusReply:
    properties:
      version: {type: string}
      format: {type: integer}
      ledger_entries: {type: integer}
      workspaces:
        items: {$ref: WorkspaceStatus}
        type: array
      jobs:
        items: {$ref: JobGroup}
        type: array
      restored_from:
        anyOf:
        - {type: string}
        - {type: 'null'}
      warnings:
        items: {type: string}
        type: array
        default: []
      reminders:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [version, format, ledger_entries, workspaces, jobs]
  SummarizeRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      topic: {type: string, maxLength: 8000}
    additionalProperties: false
    type: object
    required: [topic]
  SyncReport:
    properties:
      folder: {type: string}
      pages: {type: integer, default: 0}
      written: {type: integer, default: 0}
      removed: {type: integer, default: 0}
      remaining: {type: integer, default: 0}
      is_cleared: {type: boolean, default: true}
      taken:
        items: {$ref: Taken}
        type: array
        default: []
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [folder]
  SyncStart:
    type: string
    enum: [last_step, listing, nothing]
  Taken:
    properties:
      path: {type: string}
      effect: {$ref: Effect}
      workspace: {type: string}
      id: {type: string}
    type: object
    required: [path, effect, workspace, id]
  TakenReply:
    properties:
      taken:
        items: {$ref: Taken}
        type: array
        default: []
      notices:
        items: {type: string}
        type: array
        default: []
      holds_purged: {type: boolean, default: false}
    type: object
  Term:
    properties:
      kind: {$ref: TermKind}
      name: {type: string}
      stage: {$ref: TermStage}
      witnesses:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      version:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      activated_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      merged_into:
        anyOf:
        - {type: string}
        - {type: 'null'}
    type: object
    required: [kind, name, stage]
  TermKind:
    type: string
    enum: [type, relation]
  TermStage:
    type: string
    enum: [core, active, shadow, merged]
  TimeOfDay:
    type: string
    enum: [dawn, morning, noon, afternoon, evening, night]
  TimelineRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      entity: {type: string, maxLength: 200}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      relations:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 50
        default: []
      offset: {type: integer, maximum: 1000000000.0, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 500.0, minimum: 1.0, default: 50}
    additionalProperties: false
    type: object
    required: [entity]
  TokenInfo:
    properties:
      id: {type: string}
      name: {type: string}
      contract: {$ref: Contract}
      revoked: {type: boolean}
      recorded_at: {type: string, format: date-time}
    type: object
    required: [id, name, contract, revoked, recorded_at]
  TokensReply:
    properties:
      tokens:
        items: {$ref: TokenInfo}
        type: array
    type: object
    required: [tokens]
  TypeStage:
    type: string
    enum: [candidate, experimental, stable, deprecated]
  TypesReply:
    properties:
      types:
        additionalProperties: {$ref: TypeStage}
        type: object
    type: object
    required: [types]
  UpdateConversationRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      conversation: {type: string, maxLength: 200}
      persona:
        anyOf:
        - {$ref: Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      follows_story:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [conversation]
  Use:
    type: string
    enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
      external_system_update]
  Usefulness:
    properties:
      successes: {type: integer, default: 0}
      failures: {type: integer, default: 0}
      score: {type: number, default: 0}
      promoted: {type: boolean, default: false}
    additionalProperties: false
    type: object
  VaultState:
    properties:
      id_keys: {$ref: IdKeys}
      embedder:
        anyOf:
        - {type: string}
        - {type: 'null'}
      journal_zone:
        anyOf:
        - {type: string}
        - {type: 'null'}
      paused:
        items: {$ref: JobKind}
        type: array
        default: []
      jobs:
        items: {$ref: WaitingJob}
        type: array
        default: []
    additionalProperties: false
    type: object
    required: [id_keys]
  Verdict-Input:
    type: string
    enum: [approve, edit, reject]
  Verdict-Output:
    type: string
    enum: [served, merged, left_out]
  Verification:
    properties:
      support: {type: number, maximum: 1.0, minimum: 0.0}
      verifier: {type: string}
      mismatches:
        items: {$ref: Mismatch}
        type: array
        default: []
      risks:
        items: {$ref: Reason}
        type: array
        default: []
    additionalProperties: false
    type: object
    required: [support, verifier]
  VerifyReply:
    properties:
      ok: {type: boolean}
      entries: {type: integer}
      snapshots: {type: integer}
      citations: {type: integer}
      damage:
        items: {$ref: Damage}
        type: array
    type: object
    required: [ok, entries, snapshots, citations, damage]
  WaitingJob:
    properties:
      kind: {$ref: JobKind}
      workspace: {type: string, pattern: '^[a-z]{2,8}_[0-9a-f]{16}$'}
      positions:
        items: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        type: array
      priority: {$ref: Priority}
      due_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [kind, workspace, positions, priority]
  Withdrawal:
    properties:
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      corrected_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
    additionalProperties: false
    type: object
  WorkerInfo:
    properties:
      name: {type: string}
      kinds:
        items: {$ref: JobKind}
        type: array
      running:
        items: {$ref: JobKind}
        type: array
      committed: {type: integer}
      seen_at: {type: string, format: date-time}
      notices:
        items: {type: string}
        type: array
    type: object
    required: [name, kinds, running, committed, seen_at, notices]
  WorkersReply:
    properties:
      workers:
        items: {$ref: WorkerInfo}
        type: array
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [workers]
  WorkingOpenRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      working_set_id: {type: string, maxLength: 200}
      event: {type: string, maxLength: 200}
      offset: {type: integer, maximum: 1000000000.0, minimum: 0.0, default: 0}
    additionalProperties: false
    type: object
    required: [working_set_id, event]
  WorkingPinRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      working_set_id: {type: string, maxLength: 200}
      event: {type: string, maxLength: 200}
      pinned: {type: boolean, default: true}
    additionalProperties: false
    type: object
    required: [working_set_id, event]
  WorkingRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      working_set_id: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [working_set_id]
  WorkingSearchReply:
    properties:
      events:
        items: {$ref: EventView}
        type: array
      next_offset:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      tokens: {type: integer}
    type: object
    required: [events, next_offset, tokens]
  WorkingSearchRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      working_set_id: {type: string, maxLength: 200}
      query:
        anyOf:
        - {type: string, maxLength: 8000}
        - {type: 'null'}
      offset: {type: integer, maximum: 1000000000.0, minimum: 0.0, default: 0}
      limit: {type: integer, maximum: 50.0, minimum: 1.0, default: 8}
    additionalProperties: false
    type: object
    required: [working_set_id]
  WorkspacePageRequest:
    properties:
      entries: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
      with_secrets: {type: boolean, default: false}
      after: {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0, default: 0}
      workspace: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
    required: [entries, workspace]
  WorkspaceStatus:
    properties:
      name: {type: string}
      sources:
        additionalProperties: {type: integer}
        propertyNames: {$ref: SourceState}
        type: object
      memories: {type: integer}
      to_review: {type: integer}
    type: object
    required: [name, sources, memories, to_review]
  WorkspaceView:
    properties:
      name: {type: string}
      shared: {type: boolean}
      memories: {type: integer}
    type: object
    required: [name, shared, memories]
  WorkspacesReply:
    properties:
      workspaces:
        items: {$ref: WorkspaceView}
        type: array
    type: object
    required: [workspaces]
  World:
    properties:
      place: {type: string, maxLength: 300, default: ''}
      ongoing_action: {type: string, maxLength: 300, default: ''}
      characters:
        items: {$ref: Character}
        type: array
        maxItems: 12
        default: []
      last_action_possible: {type: boolean, default: true}
    additionalProperties: false
    type: object
  WriteFileRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
      path: {type: string, maxLength: 16000}
      content: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      replaces:
        anyOf:
        - items: {type: string, pattern: '^[0-9a-f]{64}$'}
          type: array
          maxItems: 100
        - {type: 'null'}
      seen_position:
        anyOf:
        - {type: integer, exclusiveMaximum: 4.611686018427388e+18, minimum: 0.0}
        - {type: 'null'}
      modified_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      executable:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
      let_in: {type: boolean, default: false}
      as_agent: {type: boolean, default: false}
    additionalProperties: false
    type: object
    required: [path, content]
  WriteOutcome:
    type: string
    enum: [admitted, waiting, pending_verification, rejected]
  WriteReply:
    properties:
      outcome: {$ref: WriteOutcome}
      id: {type: string}
      reasons:
        items: {type: string}
        type: array
        default: []
      memories:
        items: {$ref: MemoryView}
        type: array
      superseded:
        items: {$ref: MemoryView}
        type: array
        default: []
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [outcome, id, memories]
  WriteRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      idempotency_key: {type: string, maxLength: 200}
    additionalProperties: false
    type: object
  WrittenFile:
    properties:
      file: {$ref: FileInfo}
      is_conflict: {type: boolean, default: false}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [file]
  memvault__core__memory__api__Match:
    type: string
    enum: [reuse, uncertain, new]
  memvault__core__sources__api__Piece:
    properties:
      text: {type: string}
      marked: {type: boolean, default: false}
    type: object
    required: [text]
  memvault__domain__contract__Role:
    type: string
    enum: [reader, coding, email, calendar]
  memvault__domain__conversation__Role:
    type: string
    enum: [user, assistant, system]
  memvault__features__conversations__api__ContextReply:
    properties:
      text: {type: string}
      tokens: {type: integer}
      memories:
        items: {$ref: ConversationMemory}
        type: array
      persona:
        anyOf:
        - {$ref: Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: NarrativeTime}
        - {type: 'null'}
      notices:
        items: {type: string}
        type: array
        default: []
    type: object
    required: [text, tokens, memories, persona, world, time]
  memvault__features__conversations__api__ContextRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      conversation: {type: string, maxLength: 200}
      query:
        anyOf:
        - {type: string}
        - {type: 'null'}
      budget_tokens:
        anyOf:
        - {type: integer, maximum: 1000000.0, minimum: 1.0}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [conversation]
  memvault__features__conversations__api__ExplainRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      conversation: {type: string, maxLength: 200}
      id: {type: string, maxLength: 200}
      query:
        anyOf:
        - {type: string, maxLength: 8000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [conversation, id]
  memvault__features__export__api__Piece:
    properties:
      content: {type: string, contentEncoding: base64, contentMediaType: application/octet-stream}
      is_last: {type: boolean}
    type: object
    required: [content, is_last]
  memvault__features__files__api__Match:
    properties:
      path: {type: string}
      line: {type: integer}
      text: {type: string}
      passage: {type: string}
      locator: {$ref: Locator}
      memory_id: {type: string}
      score: {type: number}
    type: object
    required: [path, line, text, passage, locator, memory_id, score]
  memvault__features__graph__api__ExplainRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      as_of:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: string, format: date-time}
        - {type: 'null'}
      edges:
        items: {type: string, maxLength: 200}
        type: array
        maxItems: 5
        minItems: 1
    additionalProperties: false
    type: object
    required: [edges]
  memvault__features__sessions__api__ContextReply:
    properties:
      text: {type: string}
      offline_text: {type: string, default: ''}
      working_set_id: {type: string}
      project_is_new: {type: boolean, default: false}
      warnings:
        items: {type: string}
        type: array
        default: []
      era:
        anyOf:
        - {type: string, pattern: '^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$'}
        - {type: 'null'}
    type: object
    required: [text, working_set_id]
  memvault__features__sessions__api__ContextRequest:
    properties:
      workspace: {type: string, maxLength: 200, default: default}
      session: {type: string, maxLength: 200}
      agent: {type: string, maxLength: 200}
      occasion: {$ref: Occasion}
      prompt:
        anyOf:
        - {type: string, maxLength: 200000}
        - {type: 'null'}
    additionalProperties: false
    type: object
    required: [session, agent, occasion]
