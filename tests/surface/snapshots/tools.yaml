# Written by `make reference`. CONTRIBUTING.md says how this may change.
entries:
  audit:
    facts: {right: curate, external: false, read_only: true}
    takes: {$ref: NoArguments}
  cardinality:
    facts: {right: curate, external: false, read_only: false}
    takes: {$ref: CardinalityArguments}
  census:
    facts: {right: curate, external: false, read_only: true}
    takes: {$ref: NoArguments}
  consolidate:
    facts: {right: curate, external: false, read_only: false}
    takes: {$ref: NoArguments}
  dream:
    facts: {right: write, external: false, read_only: false}
    takes: {$ref: NoArguments}
  graph:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: GraphArguments}
  history:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: HistoryArguments}
  inspect:
    facts: {right: curate, external: false, read_only: true}
    takes: {$ref: InspectArguments}
  list_workspaces:
    facts: {right: curate, external: false, read_only: true}
    takes: {$ref: NoArguments}
  open_citation:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: OpenArguments}
  open_episode:
    facts: {right: write, external: false, read_only: false}
    takes: {$ref: OpenEpisodeArguments}
  recall:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: RecallArguments}
  reconcile:
    facts: {right: curate, external: false, read_only: true}
    takes: {$ref: ReconcileArguments}
  redeem_action:
    facts: {right: write, external: true, read_only: false}
    takes: {$ref: RedeemArguments}
  reflect:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: ReflectArguments}
  remember:
    facts: {right: null, external: false, read_only: false}
    takes: {$ref: RememberArguments}
  report_outcome:
    facts: {right: write, external: false, read_only: false}
    takes: {$ref: ReportArguments}
  request_action:
    facts: {right: write, external: true, read_only: false}
    takes: {$ref: RequestArguments}
  shell:
    facts: {right: null, external: false, read_only: false}
    takes: {$ref: ShellArguments}
  status:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: NoArguments}
  summarize:
    facts: {right: write, external: false, read_only: false}
    takes: {$ref: SummarizeArguments}
  working_map:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: WorkingArguments}
  working_open:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: PageArguments}
  working_pin:
    facts: {right: null, external: false, read_only: false}
    takes: {$ref: PinArguments}
  working_search:
    facts: {right: null, external: false, read_only: true}
    takes: {$ref: SearchArguments}
types:
  Angle:
    enum: [answer, summary, decisions, risks, timeline]
    type: string
  Cardinality:
    enum: [single, multi]
    type: string
  CardinalityArguments:
    additionalProperties: false
    properties:
      key: {type: string}
      cardinality: {$ref: Cardinality}
    required: [key, cardinality]
    type: object
  Effort:
    enum: [fast, deep]
    type: string
  Engine:
    enum: [working, local, graph, hindsight]
    type: string
  EpisodeOutcome:
    enum: [success, failure]
    type: string
  GraphArguments:
    additionalProperties: false
    properties:
      entity: {type: string}
      to:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      timeline: {default: false, type: boolean}
      hops: {default: 3, maximum: 5, minimum: 1, type: integer}
      limit: {default: 15, maximum: 50, minimum: 1, type: integer}
      as_of:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      known_at:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    required: [entity]
    type: object
  HistoryArguments:
    additionalProperties: false
    properties:
      id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      key:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      known_at:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    type: object
  InspectArguments:
    additionalProperties: false
    properties:
      id: {type: string}
    required: [id]
    type: object
  NoArguments:
    additionalProperties: false
    properties: {}
    type: object
  OpenArguments:
    additionalProperties: false
    properties:
      id: {type: string}
      around: {default: 2, maximum: 20, minimum: 0, type: integer}
    required: [id]
    type: object
  OpenEpisodeArguments:
    additionalProperties: false
    properties:
      task: {type: string}
    required: [task]
    type: object
  PageArguments:
    additionalProperties: false
    properties:
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      event: {type: string}
      offset: {default: 0, minimum: 0, type: integer}
    required: [event]
    type: object
  PinArguments:
    additionalProperties: false
    properties:
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      event: {type: string}
      pinned: {default: true, type: boolean}
    required: [event]
    type: object
  RecallArguments:
    additionalProperties: false
    properties:
      query: {type: string}
      limit: {default: 5, maximum: 50, minimum: 1, type: integer}
      effort: {$ref: Effort, default: fast}
      as_of:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      known_at:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
        default: null
      type:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      episode:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      engines:
        anyOf:
        - items: {$ref: Engine}
          maxItems: 4
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    required: [query]
    type: object
  ReconcileArguments:
    additionalProperties: false
    properties:
      subject: {type: string}
      key:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    required: [subject]
    type: object
  RedeemArguments:
    additionalProperties: false
    properties:
      id: {type: string}
      content: {type: string}
    required: [id, content]
    type: object
  ReflectArguments:
    additionalProperties: false
    properties:
      topic: {type: string}
      angle: {$ref: Angle, default: summary}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
        default: null
    required: [topic]
    type: object
  RememberArguments:
    additionalProperties: false
    properties:
      text: {type: string}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      key:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      value:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      type:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      valid_from:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      cites:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      replaces:
        default: []
        items: {type: string}
        type: array
    required: [text]
    type: object
  ReportArguments:
    additionalProperties: false
    properties:
      episode: {type: string}
      outcome: {$ref: EpisodeOutcome}
      used:
        anyOf:
        - items: {type: string}
          type: array
        - {type: 'null'}
        default: null
    required: [episode, outcome]
    type: object
  RequestArguments:
    additionalProperties: false
    properties:
      content: {type: string}
      use:
        anyOf:
        - {$ref: Use}
        - {type: 'null'}
        default: null
      memories:
        default: []
        items: {type: string}
        type: array
    required: [content]
    type: object
  SearchArguments:
    additionalProperties: false
    properties:
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      query:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      offset: {default: 0, minimum: 0, type: integer}
      limit: {default: 8, maximum: 50, minimum: 1, type: integer}
    type: object
  ShellArguments:
    additionalProperties: false
    properties:
      command: {maxLength: 1000000, type: string}
    required: [command]
    type: object
  SummarizeArguments:
    additionalProperties: false
    properties:
      topic: {type: string}
    required: [topic]
    type: object
  Use:
    enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
      external_system_update]
    type: string
  WorkingArguments:
    additionalProperties: false
    properties:
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    type: object
