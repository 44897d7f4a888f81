# Written by `make reference`. CONTRIBUTING.md says how this may change.
entries:
  Conversations:
    gives: {type: Conversations}
  Conversations.__aenter__:
    facts: {kind: async method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: Self}
  Conversations.__aexit__:
    facts: {kind: async method}
    order: ['*exception']
    takes:
      type: object
      properties:
        '*exception': {}
    gives: {type: 'null'}
  Conversations.__enter__:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: Self}
  Conversations.__exit__:
    facts: {kind: method}
    order: ['*exception']
    takes:
      type: object
      properties:
        '*exception': {}
    gives: {type: 'null'}
  Conversations.__init__:
    facts: {kind: method}
    order: [home]
    takes:
      type: object
      properties:
        home:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        workspace:
          anyOf:
          - {type: string}
          - {type: 'null'}
        url:
          anyOf:
          - {type: string}
          - {type: 'null'}
        token:
          anyOf:
          - {type: string}
          - {type: 'null'}
    gives: {type: 'null'}
  Conversations.add:
    facts: {kind: async method}
    order: [name, text]
    takes:
      type: object
      properties:
        name: {type: string}
        text: {type: string}
        role:
          anyOf:
          - type: string
            enum: [user, assistant, system]
          - {type: string}
          default: user
        speaker:
          anyOf:
          - {type: string}
          - {type: 'null'}
        time:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [name, text]
    gives: {$ref: features.conversations.api.AddedReply}
  Conversations.add_many:
    facts: {kind: async method}
    order: [name, messages]
    takes:
      type: object
      properties:
        name: {type: string}
        messages:
          type: Iterable
          items:
            anyOf:
            - {$ref: features.conversations.api.Message}
            - type: Mapping
              items: {}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [name, messages]
    gives: {$ref: features.conversations.api.AddedReply}
  Conversations.close:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: 'null'}
  Conversations.context:
    facts: {kind: async method}
    order: [name, query]
    takes:
      type: object
      properties:
        name: {type: string}
        query:
          anyOf:
          - {type: string}
          - {type: 'null'}
        budget_tokens:
          anyOf:
          - {type: integer}
          - {type: 'null'}
      required: [name]
    gives: {$ref: features.conversations.api.ContextReply}
  Conversations.create:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name:
          anyOf:
          - {type: string}
          - {type: 'null'}
        persona:
          anyOf:
          - {$ref: domain.conversation.Persona}
          - type: Mapping
            items: {}
          - {type: 'null'}
        world:
          anyOf:
          - {$ref: domain.conversation.World}
          - type: Mapping
            items: {}
          - {type: 'null'}
        time:
          anyOf:
          - {$ref: domain.conversation.NarrativeTime}
          - type: Mapping
            items: {}
          - {type: 'null'}
        follows_story:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
    gives: {$ref: features.conversations.api.ConversationView}
  Conversations.delete:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [name]
    gives: {$ref: domain.forgetting.Certificate}
  Conversations.explain:
    facts: {kind: async method}
    order: [name, id]
    takes:
      type: object
      properties:
        name: {type: string}
        id: {type: string}
        query:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [name, id]
    gives: {$ref: features.conversations.api.Explanation}
  Conversations.list:
    facts: {kind: async method}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: tuple
      items: {$ref: features.conversations.api.ConversationView}
  Conversations.load:
    facts: {kind: async method}
    order: [name, saved]
    takes:
      type: object
      properties:
        name: {type: string}
        saved:
          anyOf:
          - {$ref: features.conversations.api.SavedConversation}
          - type: Mapping
            items: {}
          - {type: string}
          - {type: bytes}
      required: [name, saved]
    gives: {$ref: features.conversations.api.ConversationView}
  Conversations.memories:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
        type:
          anyOf:
          - type: string
            enum: [fact, preference, event, chatter, knowledge]
          - {type: string}
          - {type: 'null'}
        state:
          anyOf:
          - type: string
            enum: [current, archived, superseded]
          - {type: string}
          - {type: 'null'}
        offset:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        limit:
          anyOf:
          - {type: integer}
          - {type: 'null'}
      required: [name]
    gives: {$ref: features.conversations.api.MemoriesReply}
  Conversations.recall:
    facts: {kind: async method}
    order: [name, query]
    takes:
      type: object
      properties:
        name: {type: string}
        query: {type: string}
        limit:
          anyOf:
          - {type: integer}
          - {type: 'null'}
      required: [name, query]
    gives: {$ref: features.conversations.api.MemoriesReply}
  Conversations.remember:
    facts: {kind: async method}
    order: [name, text]
    takes:
      type: object
      properties:
        name: {type: string}
        text: {type: string}
        subject:
          anyOf:
          - {type: string}
          - {type: 'null'}
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        importance:
          anyOf:
          - {type: number}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [name, text]
    gives: {$ref: features.conversations.api.AddedReply}
  Conversations.save:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
      required: [name]
    gives: {$ref: features.conversations.api.SavedConversation}
  Conversations.show:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
      required: [name]
    gives: {$ref: features.conversations.api.ConversationView}
  Conversations.update:
    facts: {kind: async method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
        persona:
          anyOf:
          - {$ref: domain.conversation.Persona}
          - type: Mapping
            items: {}
          - {type: 'null'}
        world:
          anyOf:
          - {$ref: domain.conversation.World}
          - type: Mapping
            items: {}
          - {type: 'null'}
        time:
          anyOf:
          - {$ref: domain.conversation.NarrativeTime}
          - type: Mapping
            items: {}
          - {type: 'null'}
        follows_story:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
      required: [name]
    gives: {$ref: features.conversations.api.ConversationView}
  ImportPlan:
    gives: {$ref: core.sources.client.plan.ImportPlan}
  ImportPlan.counts:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: dict
      items: {type: integer}
  ImportPlan.load:
    facts: {kind: class method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: Path}
      required: [path]
    gives: {$ref: core.sources.client.plan.ImportPlan}
  ImportPlan.save:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: Path}
      required: [path]
    gives: {type: 'null'}
  ImportPlan.writes:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: boolean}
  ImportReport:
    gives: {$ref: core.sources.client.plan.ImportReport}
  ImportReport.counts:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: dict
      items: {type: integer}
  ImportReport.refused:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: list
      items: {$ref: core.sources.client.plan.PlannedFile}
  MemvaultError:
    gives: {type: MemvaultError}
  MemvaultError.code:
    gives:
      enum: [damaged, failed, forbidden, invalid_input, newer_format, not_found, too_large, unauthenticated, unavailable,
        unreadable, wrong_key]
  Query:
    gives: {$ref: domain.query.Query}
  Query.at:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
    gives: {type: Self}
  Query.combine:
    facts: {kind: method}
    order: [other, how]
    takes:
      type: object
      properties:
        other: {$ref: domain.query.Query}
        how: {type: string, default: union}
      required: [other]
    gives: {type: Self}
  Query.compose:
    facts: {kind: method}
    order: [budget_tokens]
    takes:
      type: object
      properties:
        budget_tokens: {type: integer}
      required: [budget_tokens]
    gives: {type: Self}
  Query.decay:
    facts: {kind: method}
    order: [half_life_days]
    takes:
      type: object
      properties:
        half_life_days: {type: number}
      required: [half_life_days]
    gives: {type: Self}
  Query.is_deep:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: boolean}
  Query.rank:
    facts: {kind: method}
    order: [by]
    takes:
      type: object
      properties:
        by: {type: string}
      required: [by]
    gives: {type: Self}
  Query.resolve:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: Self}
  Query.select:
    facts: {kind: class method}
    order: [text]
    takes:
      type: object
      properties:
        text:
          anyOf:
          - {type: string}
          - {type: 'null'}
        subject:
          anyOf:
          - {type: string}
          - {type: 'null'}
        key:
          anyOf:
          - {type: string}
          - {type: 'null'}
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        limit: {type: integer, default: 200}
    gives: {type: Self}
  Query.size:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: integer}
  Receipt:
    gives: {$ref: domain.query.Receipt}
  Shell:
    gives: {type: Shell}
  Shell.exec:
    facts: {kind: async method}
    order: [command]
    takes:
      type: object
      properties:
        command: {type: string}
      required: [command]
    gives: {$ref: client.shell.running.ShellResult}
  Shell.run:
    facts: {kind: method}
    order: [command]
    takes:
      type: object
      properties:
        command: {type: string}
      required: [command]
    gives: {$ref: client.shell.running.ShellResult}
  Shell.tool:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: dict
      items: {}
  Shell.tool_description:
    facts: {kind: property}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: string}
  Vault:
    gives: {type: Vault}
  Vault.__enter__:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: Self}
  Vault.__exit__:
    facts: {kind: method}
    order: ['*exception']
    takes:
      type: object
      properties:
        '*exception': {}
    gives: {type: 'null'}
  Vault.__init__:
    facts: {kind: method}
    order: [home]
    takes:
      type: object
      properties:
        home:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        workspace:
          anyOf:
          - {type: string}
          - {type: 'null'}
        url:
          anyOf:
          - {type: string}
          - {type: 'null'}
        token:
          anyOf:
          - {type: string}
          - {type: 'null'}
    gives: {type: 'null'}
  Vault.accept_history:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.proofs.api.Acceptance}
  Vault.adopt_pages:
    facts: {kind: method}
    order: [original]
    takes:
      type: object
      properties:
        original:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        folder: {type: string, default: memvault}
      required: [original]
    gives: {$ref: features.pages.client.Adoption}
  Vault.alias:
    facts: {kind: method}
    order: [name, target]
    takes:
      type: object
      properties:
        name: {type: string}
        target: {type: string}
        of_key: {type: boolean, default: false}
      required: [name, target]
    gives: {$ref: core.memory.api.RulingView}
  Vault.approve:
    facts: {kind: method}
    order: ['*ids']
    takes:
      type: object
      properties:
        '*ids': {type: string}
    gives: {$ref: core.memory.api.DecideReply}
  Vault.ask:
    facts: {kind: method}
    order: [question]
    takes:
      type: object
      properties:
        question: {type: string}
        angle:
          anyOf:
          - type: string
            enum: [answer, summary, decisions, risks, timeline]
          - {type: string}
          default: answer
        use:
          anyOf:
          - type: string
            enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
              external_system_update]
          - {type: string}
          - {type: 'null'}
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        include_shared:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
      required: [question]
    gives: {$ref: core.recall.api.Answer}
  Vault.audit:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.memory.api.AuditReply}
  Vault.backup_folders:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.backups.api.PlacesReply}
  Vault.browse:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        words:
          anyOf:
          - {type: string}
          - {type: 'null'}
        kind:
          anyOf:
          - type: string
            enum: [claim, passage]
          - {type: string}
          - {type: 'null'}
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        source_id:
          anyOf:
          - {type: string}
          - {type: 'null'}
        ended: {type: boolean, default: false}
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 25}
    gives: {$ref: core.sources.api.BrowseReply}
  Vault.capture:
    facts: {kind: method}
    order: [events]
    takes:
      type: object
      properties:
        events:
          type: Sequence
          items:
            type: Mapping
            items: {}
      required: [events]
    gives: {$ref: features.sessions.api.CaptureReply}
  Vault.cardinality:
    facts: {kind: method}
    order: [key, cardinality]
    takes:
      type: object
      properties:
        key: {type: string}
        cardinality:
          anyOf:
          - type: string
            enum: [single, multi]
          - {type: string}
      required: [key, cardinality]
    gives: {$ref: core.memory.api.RulingView}
  Vault.census:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.memory.api.CensusReply}
  Vault.certificate:
    facts: {kind: method}
    order: [purge]
    takes:
      type: object
      properties:
        purge: {type: string}
      required: [purge]
    gives: {$ref: domain.forgetting.Certificate}
  Vault.checkpoint:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        since:
          anyOf:
          - {$ref: features.proofs.api.Checkpoint}
          - {type: 'null'}
    gives: {$ref: features.proofs.api.Checkpoint}
  Vault.classify:
    facts: {kind: method}
    order: [pattern]
    takes:
      type: object
      properties:
        pattern: {type: string}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        reliability:
          anyOf:
          - type: string
            enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
              owner_correction]
          - {type: string}
          - {type: 'null'}
      required: [pattern]
    gives: {$ref: core.sources.api.ClassifyReply}
  Vault.clock:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        confirm: {type: boolean, default: false}
    gives: {$ref: core.vault.api.ClockReply}
  Vault.close:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {type: 'null'}
  Vault.commit_import:
    facts: {kind: method}
    order: [plan]
    takes:
      type: object
      properties:
        plan: {$ref: core.sources.client.plan.ImportPlan}
        allow_missing: {type: boolean, default: false}
        progress:
          type: Callable
          handed: [Phase, int, int | None]
          default: a function
      required: [plan]
    gives: {$ref: core.sources.client.plan.ImportReport}
  Vault.confirm_action:
    facts: {kind: method}
    order: [id, sha256]
    takes:
      type: object
      properties:
        id: {type: string}
        sha256: {type: string}
      required: [id, sha256]
    gives: {$ref: features.access.api.ActionView}
  Vault.confirm_replacement:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
        by:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [id]
    gives: {$ref: core.memory.api.RulingView}
  Vault.consolidate:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        dry_run: {type: boolean, default: false}
    gives: {$ref: features.outcomes.api.ConsolidateReply}
  Vault.correct:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
        value:
          anyOf:
          - {type: string}
          - {type: 'null'}
        text:
          anyOf:
          - {type: string}
          - {type: 'null'}
        valid_from:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        valid_to:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [id]
    gives: {$ref: core.memory.api.WriteReply}
  Vault.create_backup:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        new: {type: boolean, default: false}
        take_over: {type: boolean, default: false}
      required: [directory]
    gives: {$ref: features.backups.api.NewBackup}
  Vault.create_pass:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        once: {type: boolean, default: false}
    gives: {$ref: features.access.api.Pass}
  Vault.create_token:
    facts: {kind: method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
        owner: {type: boolean, default: false}
        workspaces:
          type: Sequence
          items: {type: string}
          default: []
        max_sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        role:
          anyOf:
          - type: string
            enum: [reader, coding, email, calendar]
          - {type: string}
          default: reader
        domains:
          type: Sequence
          items:
            anyOf:
            - type: string
              enum: [shared, professional, personal, private]
            - {type: string}
          default: []
        uses:
          type: Sequence
          items:
            anyOf:
            - type: string
              enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
                external_system_update]
            - {type: string}
          default: []
        write: {type: boolean, default: false}
        agent: {type: boolean, default: false}
        curate: {type: boolean, default: false}
      required: [name]
    gives: {$ref: features.access.api.NewToken}
  Vault.create_worker_token:
    facts: {kind: method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
      required: [name]
    gives: {$ref: features.access.api.NewToken}
  Vault.decline_action:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: features.access.api.ActionView}
  Vault.derive:
    facts: {kind: method}
    order: [query, text]
    takes:
      type: object
      properties:
        query: {$ref: domain.query.Query}
        text: {type: string}
        subject: {type: string}
        key: {type: string}
        value: {type: string}
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [query, text, subject, key, value]
    gives: {$ref: core.memory.api.WriteReply}
  Vault.diff:
    facts: {kind: method}
    order: [source, earlier, snapshot]
    takes:
      type: object
      properties:
        source: {type: string}
        earlier: {type: string}
        snapshot:
          anyOf:
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 400}
      required: [source, earlier]
    gives: {$ref: core.sources.api.DiffReply}
  Vault.discard_import:
    facts: {kind: method}
    order: [plan]
    takes:
      type: object
      properties:
        plan: {$ref: core.sources.client.plan.ImportPlan}
      required: [plan]
    gives: {type: 'null'}
  Vault.discover:
    facts: {kind: method}
    order: [checkout]
    takes:
      type: object
      properties:
        checkout:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
      required: [checkout]
    gives: {$ref: features.journal.api.DiscoverReply}
  Vault.dismiss:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: core.memory.api.RulingView}
  Vault.doctor:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.health.api.DoctorReply}
  Vault.draw_page:
    facts: {kind: method}
    order: [source, page, snapshot]
    takes:
      type: object
      properties:
        source: {type: string}
        page: {type: integer}
        snapshot:
          anyOf:
          - {type: string}
          - {type: 'null'}
        quotes:
          type: Sequence
          items: {type: string}
          default: []
      required: [source, page]
    gives: {type: bytes}
  Vault.dream:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.outcomes.api.InferredReply}
  Vault.edit:
    facts: {kind: method}
    order: ['*ids']
    takes:
      type: object
      properties:
        '*ids': {type: string}
        text:
          anyOf:
          - {type: string}
          - {type: 'null'}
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
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
    gives: {$ref: core.memory.api.DecideReply}
  Vault.end_pass:
    facts: {kind: method}
    order: [secret]
    takes:
      type: object
      properties:
        secret: {type: string}
      required: [secret]
    gives: {type: 'null'}
  Vault.entities:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 50}
    gives: {$ref: features.graph.api.EntitiesReply}
  Vault.expire:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        dry_run: {type: boolean, default: false}
    gives: {$ref: core.forgetting.api.ExpireReply}
  Vault.explain_path:
    facts: {kind: method}
    order: ['*edges']
    takes:
      type: object
      properties:
        '*edges': {type: string}
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
    gives: {$ref: features.graph.api.Path}
  Vault.export:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        with_secrets: {type: boolean, default: false}
      required: [directory]
    gives: {$ref: features.export.api.ExportReport}
  Vault.find_sources:
    facts: {kind: method}
    order: [label]
    takes:
      type: object
      properties:
        label:
          anyOf:
          - {type: string}
          - {type: 'null'}
        standing:
          anyOf:
          - type: string
            enum: [present, missing, unavailable, on_hold, revoked]
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 50}
    gives: {$ref: core.sources.api.FindSourcesReply}
  Vault.forget:
    facts: {kind: method}
    order: [target]
    takes:
      type: object
      properties:
        target: {type: string}
        confirm: {type: string}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
        plan:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [target, confirm]
    gives: {$ref: domain.forgetting.Certificate}
  Vault.hindsight_status:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.hindsight.api.HindsightStatus}
  Vault.history:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id:
          anyOf:
          - {type: string}
          - {type: 'null'}
        subject:
          anyOf:
          - {type: string}
          - {type: 'null'}
        key:
          anyOf:
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
    gives: {$ref: core.memory.api.HistoryReply}
  Vault.hold:
    facts: {kind: method}
    order: [source, held]
    takes:
      type: object
      properties:
        source: {type: string}
        held: {type: boolean, default: true}
      required: [source]
    gives: {$ref: core.forgetting.api.Standing}
  Vault.import_history:
    facts: {kind: method}
    order: ['*paths']
    takes:
      type: object
      properties:
        '*paths':
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
    gives: {$ref: features.histories.client.events.HistoryReport}
  Vault.import_paths:
    facts: {kind: method}
    order: ['*paths']
    takes:
      type: object
      properties:
        '*paths':
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        allow_missing: {type: boolean, default: false}
        progress:
          type: Callable
          handed: [Phase, int, int | None]
          default: a function
        origin:
          anyOf:
          - {type: string}
          - {type: 'null'}
        kind:
          anyOf:
          - type: string
            enum: [file, web_page, email, record, note, session]
          - {type: string}
          - {type: 'null'}
        owner:
          anyOf:
          - {type: string}
          - {type: 'null'}
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        reliability:
          anyOf:
          - type: string
            enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
              owner_correction]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        extract:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        reread: {type: boolean}
        let_in: {type: boolean}
    gives: {$ref: core.sources.client.plan.ImportReport}
  Vault.inject:
    facts: {kind: method}
    order: [text]
    takes:
      type: object
      properties:
        text: {type: string}
        meeting: {type: boolean, default: false}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [text]
    gives: {$ref: core.memory.api.WriteReply}
  Vault.inspect:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: core.memory.api.InspectReply}
  Vault.journal:
    facts: {kind: method}
    order: [span]
    takes:
      type: object
      properties:
        span:
          anyOf:
          - type: string
            enum: [day, week, month]
          - {type: string}
          default: day
        date:
          anyOf:
          - {type: date}
          - {type: string}
          - {type: 'null'}
        zone:
          anyOf:
          - {type: string}
          - {type: 'null'}
        limit:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        wait: {type: boolean, default: false}
    gives: {$ref: features.journal.api.JournalReply}
  Vault.list_actions:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.access.api.ActionsReply}
  Vault.list_backups:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
      required: [directory]
    gives: {$ref: features.backups.api.BackupsReply}
  Vault.list_episodes:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        limit: {type: integer, default: 20}
        offset: {type: integer, default: 0}
    gives: {$ref: features.outcomes.api.EpisodesReply}
  Vault.list_files:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: string, default: /}
        recursive: {type: boolean, default: false}
    gives: {$ref: features.files.api.FileListing}
  Vault.list_projections:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.vault.api.ProjectionsReply}
  Vault.list_sessions:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        session:
          anyOf:
          - {type: string}
          - {type: 'null'}
        limit: {type: integer, default: 20}
    gives: {$ref: features.sessions.api.SessionsReply}
  Vault.list_sources:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: Iterator
      items: {$ref: core.sources.api.SourceInfo}
  Vault.list_tokens:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.access.api.TokensReply}
  Vault.list_types:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.memory.api.TypesReply}
  Vault.list_workers:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.workers.api.WorkersReply}
  Vault.list_workspaces:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.access.api.WorkspacesReply}
  Vault.load_export:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
      required: [directory]
    gives: {$ref: features.export.api.LoadReport}
  Vault.make_folder:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: string}
        exist_ok: {type: boolean, default: false}
      required: [path]
    gives: {type: 'null'}
  Vault.memory_paths:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives:
      type: tuple
      items: {type: string}
  Vault.mend:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        give_up:
          anyOf:
          - {type: string}
          - {type: 'null'}
    gives: {$ref: core.vault.api.MendReply}
  Vault.migrate_pages:
    facts: {kind: method}
    order: [original, directory]
    takes:
      type: object
      properties:
        original:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        dry_run: {type: boolean, default: false}
      required: [original]
    gives: {$ref: features.pages.client.Migration}
  Vault.move_file:
    facts: {kind: method}
    order: [path, to]
    takes:
      type: object
      properties:
        path: {type: string}
        to: {type: string}
        replace: {type: boolean, default: true}
      required: [path, to]
    gives: {type: 'null'}
  Vault.neighbours:
    facts: {kind: method}
    order: [entity]
    takes:
      type: object
      properties:
        entity: {type: string}
        hops: {type: integer, default: 3}
        relations:
          type: Sequence
          items: {type: string}
          default: []
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 50}
      required: [entity]
    gives: {$ref: features.graph.api.EdgesReply}
  Vault.ontology:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        limit: {type: integer, default: 100}
    gives: {$ref: features.graph.api.OntologyReply}
  Vault.open_citation:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
        around: {type: integer, default: 2}
      required: [id]
    gives: {$ref: core.memory.api.OpenReply}
  Vault.open_episode:
    facts: {kind: method}
    order: [task]
    takes:
      type: object
      properties:
        task: {type: string}
      required: [task]
    gives: {$ref: features.outcomes.api.EpisodeView}
  Vault.original:
    facts: {kind: method}
    order: [source, snapshot]
    takes:
      type: object
      properties:
        source: {type: string}
        snapshot:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [source]
    gives: {type: bytes}
  Vault.pages_status:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.pages.api.PagesStatus}
  Vault.paths:
    facts: {kind: method}
    order: [start, goal]
    takes:
      type: object
      properties:
        start: {type: string}
        goal: {type: string}
        hops: {type: integer, default: 3}
        relations:
          type: Sequence
          items: {type: string}
          default: []
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        limit: {type: integer, default: 5}
      required: [start, goal]
    gives: {$ref: features.graph.api.PathsReply}
  Vault.pause_provider:
    facts: {kind: method}
    order: [paused]
    takes:
      type: object
      properties:
        paused: {type: boolean, default: true}
    gives: {$ref: core.vault.api.ProviderReply}
  Vault.plan_forget:
    facts: {kind: method}
    order: [target]
    takes:
      type: object
      properties:
        target: {type: string}
      required: [target]
    gives: {$ref: core.forgetting.api.PurgePlan}
  Vault.plan_hindsight:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        limit: {type: integer, default: 20}
    gives: {$ref: features.hindsight.api.HindsightPlan}
  Vault.plan_history:
    facts: {kind: method}
    order: ['*paths']
    takes:
      type: object
      properties:
        '*paths':
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
    gives: {$ref: features.histories.client.events.HistoryPlan}
  Vault.plan_import:
    facts: {kind: method}
    order: ['*paths']
    takes:
      type: object
      properties:
        '*paths':
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        progress:
          type: Callable
          handed: [Phase, int, int | None]
          default: a function
        origin:
          anyOf:
          - {type: string}
          - {type: 'null'}
        kind:
          anyOf:
          - type: string
            enum: [file, web_page, email, record, note, session]
          - {type: string}
          - {type: 'null'}
        owner:
          anyOf:
          - {type: string}
          - {type: 'null'}
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        reliability:
          anyOf:
          - type: string
            enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
              owner_correction]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        extract:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        reread: {type: boolean}
        let_in: {type: boolean}
    gives: {$ref: core.sources.client.plan.ImportPlan}
  Vault.policy:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.vault.api.PolicyReply}
  Vault.prove:
    facts: {kind: method}
    order: [question]
    takes:
      type: object
      properties:
        question: {type: string}
        snapshots: {type: boolean, default: true}
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
      required: [question]
    gives: {$ref: features.proofs.api.Proof}
  Vault.provider_status:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.vault.api.ProviderReply}
  Vault.pull_backup:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
      required: [directory]
    gives: {$ref: features.backups.api.NewBackup}
  Vault.query:
    facts: {kind: method}
    order: [query]
    takes:
      type: object
      properties:
        query: {$ref: domain.query.Query}
        use:
          anyOf:
          - type: string
            enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
              external_system_update]
          - {type: string}
          - {type: 'null'}
        explain: {type: boolean, default: false}
        episode:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [query]
    gives: {$ref: core.recall.api.RecallReply}
  Vault.ratify:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
        name:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [id]
    gives: {$ref: core.memory.api.RulingView}
  Vault.read_file:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: string}
        with_memories: {type: boolean, default: false}
      required: [path]
    gives: {$ref: features.files.api.FileContent}
  Vault.read_source:
    facts: {kind: method}
    order: [source, snapshot]
    takes:
      type: object
      properties:
        source: {type: string}
        snapshot:
          anyOf:
          - {type: string}
          - {type: 'null'}
        cited:
          type: Sequence
          items: {$ref: domain.memory_view.Citation}
          default: []
        offset:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        limit: {type: integer, default: 200}
      required: [source]
    gives: {$ref: core.sources.api.SourceText}
  Vault.readers:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: features.access.api.ReadersReply}
  Vault.rebuild:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.vault.api.RebuildReply}
  Vault.recall:
    facts: {kind: method}
    order: [query]
    takes:
      type: object
      properties:
        query: {type: string}
        limit: {type: integer, default: 10}
        effort:
          anyOf:
          - type: string
            enum: [fast, deep]
          - {type: string}
          default: fast
        as_of:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        use:
          anyOf:
          - type: string
            enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
              external_system_update]
          - {type: string}
          - {type: 'null'}
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        half_life_days:
          anyOf:
          - {type: number}
          - {type: 'null'}
        budget_tokens:
          anyOf:
          - {type: integer}
          - {type: 'null'}
        explain: {type: boolean, default: false}
        include_shared:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        engines:
          anyOf:
          - type: Sequence
            items:
              anyOf:
              - type: string
                enum: [working, local, graph, hindsight]
              - {type: string}
          - {type: 'null'}
        working_set_id:
          anyOf:
          - {type: string}
          - {type: 'null'}
        episode:
          anyOf:
          - {type: string}
          - {type: 'null'}
        usefulness: {type: boolean, default: true}
      required: [query]
    gives: {$ref: core.recall.api.RecallReply}
  Vault.reconcile:
    facts: {kind: method}
    order: [subject, key]
    takes:
      type: object
      properties:
        subject: {type: string}
        key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [subject]
    gives: {$ref: core.memory.api.ReconcileReply}
  Vault.redeem_action:
    facts: {kind: method}
    order: [id, content]
    takes:
      type: object
      properties:
        id: {type: string}
        content: {type: string}
      required: [id, content]
    gives: {$ref: features.access.api.ActionView}
  Vault.reject:
    facts: {kind: method}
    order: ['*ids']
    takes:
      type: object
      properties:
        '*ids': {type: string}
    gives: {$ref: core.memory.api.DecideReply}
  Vault.remember:
    facts: {kind: method}
    order: [text]
    takes:
      type: object
      properties:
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
        type:
          anyOf:
          - {type: string}
          - {type: 'null'}
        valid_from:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        valid_to:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        said_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        cites:
          anyOf:
          - {type: string}
          - {type: 'null'}
        quote:
          anyOf:
          - {type: string}
          - {type: 'null'}
        replaces:
          type: Sequence
          items: {type: string}
          default: []
        session:
          anyOf:
          - {type: string}
          - {type: 'null'}
        as_agent: {type: boolean, default: false}
        reliability:
          anyOf:
          - type: string
            enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
              owner_correction]
          - {type: string}
          - {type: 'null'}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [text]
    gives: {$ref: core.memory.api.WriteReply}
  Vault.remove_file:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: string}
        recursive: {type: boolean, default: false}
        replaces:
          anyOf:
          - type: Sequence
            items: {type: string}
          - {type: 'null'}
      required: [path]
    gives: {type: 'null'}
  Vault.rename_term:
    facts: {kind: method}
    order: [name, target]
    takes:
      type: object
      properties:
        name: {type: string}
        target: {type: string}
        kind:
          anyOf:
          - type: string
            enum: [type, relation]
          - {type: string}
          default: relation
      required: [name, target]
    gives: {$ref: core.memory.api.RulingView}
  Vault.replay:
    facts: {kind: method}
    order: [receipt_or_id]
    takes:
      type: object
      properties:
        receipt_or_id:
          anyOf:
          - {$ref: domain.query.Receipt}
          - {type: string}
      required: [receipt_or_id]
    gives: {$ref: core.recall.api.ReplayReply}
  Vault.report_outcome:
    facts: {kind: method}
    order: [episode, outcome]
    takes:
      type: object
      properties:
        episode: {type: string}
        outcome:
          anyOf:
          - type: string
            enum: [success, failure]
          - {type: string}
        used:
          anyOf:
          - type: Sequence
            items: {type: string}
          - {type: 'null'}
      required: [episode, outcome]
    gives: {$ref: features.outcomes.api.EpisodeReply}
  Vault.request_action:
    facts: {kind: method}
    order: [content]
    takes:
      type: object
      properties:
        content: {type: string}
        use:
          anyOf:
          - type: string
            enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
              external_system_update]
          - {type: string}
          - {type: 'null'}
        memories:
          type: Sequence
          items: {type: string}
          default: []
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [content]
    gives: {$ref: features.access.api.ActionView}
  Vault.resync:
    facts: {kind: method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
      required: [name]
    gives: {$ref: core.vault.api.ProjectionStatus}
  Vault.retire_backup_folder:
    facts: {kind: method}
    order: [place]
    takes:
      type: object
      properties:
        place:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        confirm:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
      required: [place, confirm]
    gives: {$ref: features.backups.api.Place}
  Vault.retract:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
        idempotency_key:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [id]
    gives: {$ref: core.memory.api.WriteReply}
  Vault.revert:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: core.memory.api.RulingView}
  Vault.review:
    facts: {kind: method}
    order: [queue]
    takes:
      type: object
      properties:
        queue:
          anyOf:
          - type: string
            enum: [admission, staleness, conflict, permission, new_type, ontology]
          - {type: string}
          - {type: 'null'}
        group:
          anyOf:
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 5}
    gives: {$ref: core.memory.api.ReviewReply}
  Vault.revoke:
    facts: {kind: method}
    order: [target, revoked]
    takes:
      type: object
      properties:
        target: {type: string}
        revoked: {type: boolean, default: true}
      required: [target]
    gives: {$ref: core.forgetting.api.Standing}
  Vault.revoke_token:
    facts: {kind: method}
    order: [name]
    takes:
      type: object
      properties:
        name: {type: string}
      required: [name]
    gives: {$ref: features.access.api.TokenInfo}
  Vault.run_jobs:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        retry: {type: boolean, default: false}
    gives: {$ref: core.vault.api.RunJobsReply}
  Vault.search_files:
    facts: {kind: method}
    order: [query, path]
    takes:
      type: object
      properties:
        query: {type: string}
        path: {type: string, default: /}
        limit: {type: integer, default: 10}
      required: [query]
    gives: {$ref: features.files.api.Matches}
  Vault.session_context:
    facts: {kind: method}
    order: [session]
    takes:
      type: object
      properties:
        session: {type: string}
        agent: {type: string}
        occasion:
          anyOf:
          - type: string
            enum: [start, compaction, prompt]
          - {type: string}
        prompt:
          anyOf:
          - {type: string}
          - {type: 'null'}
      required: [session, agent, occasion]
    gives: {$ref: features.sessions.api.ContextReply}
  Vault.set_memory_paths:
    facts: {kind: method}
    order: [paths]
    takes:
      type: object
      properties:
        paths:
          type: Sequence
          items: {type: string}
      required: [paths]
    gives:
      type: tuple
      items: {type: string}
  Vault.set_policy:
    facts: {kind: method}
    order: [values]
    takes:
      type: object
      properties:
        values:
          anyOf:
          - type: Mapping
            items:
              anyOf:
              - {type: string}
              - {type: number}
              - {type: boolean}
          - {type: 'null'}
        rules:
          type: Sequence
          items:
            type: Mapping
            items: {type: string}
          default: []
        lift:
          type: Sequence
          items: {type: string}
          default: []
    gives: {$ref: core.vault.api.PolicyReply}
  Vault.share:
    facts: {kind: method}
    order: [shared]
    takes:
      type: object
      properties:
        shared: {type: boolean, default: true}
    gives: {$ref: features.access.api.WorkspaceView}
  Vault.shell:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        read_only: {type: boolean, default: false}
        as_agent: {type: boolean, default: true}
        '**limits': {type: number}
    gives: {type: Shell}
  Vault.show_episode:
    facts: {kind: method}
    order: [episode]
    takes:
      type: object
      properties:
        episode: {type: string}
      required: [episode]
    gives: {$ref: features.outcomes.api.EpisodeReply}
  Vault.show_source:
    facts: {kind: method}
    order: [source]
    takes:
      type: object
      properties:
        source: {type: string}
      required: [source]
    gives: {$ref: core.sources.api.SourceReply}
  Vault.show_workspace:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.access.api.WorkspaceView}
  Vault.stage_type:
    facts: {kind: method}
    order: [type, stage]
    takes:
      type: object
      properties:
        type: {type: string}
        stage:
          anyOf:
          - type: string
            enum: [candidate, experimental, stable, deprecated]
          - {type: string}
      required: [type, stage]
    gives: {$ref: core.memory.api.TypesReply}
  Vault.stat_file:
    facts: {kind: method}
    order: [path]
    takes:
      type: object
      properties:
        path: {type: string}
      required: [path]
    gives: {$ref: features.files.api.FileInfo}
  Vault.status:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.health.api.StatusReply}
  Vault.summarize:
    facts: {kind: method}
    order: [topic]
    takes:
      type: object
      properties:
        topic: {type: string}
      required: [topic]
    gives: {$ref: features.outcomes.api.InferredReply}
  Vault.sync_hindsight:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties:
        rebuild: {type: boolean, default: false}
        on_step:
          type: Callable
          handed: [HindsightStatus]
          default: a function
    gives: {$ref: features.hindsight.api.HindsightStatus}
  Vault.sync_pages:
    facts: {kind: method}
    order: [directory]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        restricted:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
    gives: {$ref: features.pages.api.SyncReport}
  Vault.timeline:
    facts: {kind: method}
    order: [entity]
    takes:
      type: object
      properties:
        entity: {type: string}
        relations:
          type: Sequence
          items: {type: string}
          default: []
        known_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 50}
      required: [entity]
    gives: {$ref: features.graph.api.EdgesReply}
  Vault.undo_replacement:
    facts: {kind: method}
    order: [id]
    takes:
      type: object
      properties:
        id: {type: string}
      required: [id]
    gives: {$ref: core.memory.api.RulingView}
  Vault.verify:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: core.vault.api.VerifyReply}
  Vault.watch:
    facts: {kind: method}
    order: ['*paths']
    takes:
      type: object
      properties:
        '*paths':
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
        stop:
          anyOf:
          - {type: Event}
          - {type: 'null'}
        allow_missing: {type: boolean, default: false}
        origin:
          anyOf:
          - {type: string}
          - {type: 'null'}
        kind:
          anyOf:
          - type: string
            enum: [file, web_page, email, record, note, session]
          - {type: string}
          - {type: 'null'}
        owner:
          anyOf:
          - {type: string}
          - {type: 'null'}
        reason:
          anyOf:
          - {type: string}
          - {type: 'null'}
        sensitivity:
          anyOf:
          - type: string
            enum: [low, medium, high, restricted]
          - {type: string}
          - {type: 'null'}
        reliability:
          anyOf:
          - type: string
            enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
              owner_correction]
          - {type: string}
          - {type: 'null'}
        domain:
          anyOf:
          - type: string
            enum: [shared, professional, personal, private]
          - {type: string}
          - {type: 'null'}
        extract:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        reread: {type: boolean}
        let_in: {type: boolean}
    gives:
      type: Iterator
      items:
        anyOf:
        - {$ref: core.sources.client.plan.ImportReport}
        - {type: MemvaultError}
  Vault.watch_pages:
    facts: {kind: method}
    order: [directory, stop]
    takes:
      type: object
      properties:
        directory:
          anyOf:
          - {type: string}
          - type: PathLike
            items: {type: string}
          - {type: 'null'}
        stop: {type: Event}
        restricted:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
      required: [directory, stop]
    gives:
      type: Iterator
      items:
        anyOf:
        - {$ref: features.pages.api.SyncReport}
        - {type: MemvaultError}
  Vault.whoami:
    facts: {kind: method}
    order: []
    takes:
      type: object
      properties: {}
    gives: {$ref: features.access.api.CallerReply}
  Vault.working_map:
    facts: {kind: method}
    order: [working_set_id]
    takes:
      type: object
      properties:
        working_set_id: {type: string}
      required: [working_set_id]
    gives: {$ref: features.sessions.api.ActiveMapReply}
  Vault.working_open:
    facts: {kind: method}
    order: [working_set_id, event]
    takes:
      type: object
      properties:
        working_set_id: {type: string}
        event: {type: string}
        offset: {type: integer, default: 0}
      required: [working_set_id, event]
    gives: {$ref: features.sessions.api.EventView}
  Vault.working_pin:
    facts: {kind: method}
    order: [working_set_id, event]
    takes:
      type: object
      properties:
        working_set_id: {type: string}
        event: {type: string}
        pinned: {type: boolean, default: true}
      required: [working_set_id, event]
    gives: {$ref: features.sessions.api.EventView}
  Vault.working_search:
    facts: {kind: method}
    order: [working_set_id, query]
    takes:
      type: object
      properties:
        working_set_id: {type: string}
        query:
          anyOf:
          - {type: string}
          - {type: 'null'}
        offset: {type: integer, default: 0}
        limit: {type: integer, default: 8}
      required: [working_set_id]
    gives: {$ref: features.sessions.api.WorkingSearchReply}
  Vault.write_file:
    facts: {kind: method}
    order: [path, content]
    takes:
      type: object
      properties:
        path: {type: string}
        content:
          anyOf:
          - {type: bytes}
          - {type: string}
        replaces:
          anyOf:
          - type: Sequence
            items: {type: string}
          - {type: 'null'}
        modified_at:
          anyOf:
          - {type: datetime}
          - {type: date}
          - {type: string}
          - {type: 'null'}
        executable:
          anyOf:
          - {type: boolean}
          - {type: 'null'}
        let_in: {type: boolean, default: false}
        as_agent: {type: boolean, default: false}
      required: [path, content]
    gives: {$ref: features.files.api.WrittenFile}
  check_proof:
    facts: {kind: function}
    order: [bundle, public_key]
    takes:
      type: object
      properties:
        bundle:
          anyOf:
          - {type: bytes}
          - {type: string}
        public_key: {type: string}
      required: [bundle, public_key]
    gives: {$ref: features.proofs.api.CheckedProof}
types:
  client.shell.running.ShellResult:
    type: object
    properties:
      stdout: {type: string}
      stderr: {type: string}
      exit_code: {type: integer}
      changes:
        type: tuple
        items: {type: string}
      unsaved:
        type: tuple
        items: {type: string}
      memory_ids:
        type: tuple
        items: {type: string}
    required: [stdout, stderr, exit_code]
  core.forgetting.api.Copy:
    type: object
    properties:
      kind:
        type: string
        enum: [passage, claim, event, file]
      source: {type: string}
      text: {type: string}
    required: [kind, source, text]
  core.forgetting.api.ExpireReply:
    type: object
    properties:
      dry_run: {type: boolean}
      workspaces:
        type: tuple
        items: {$ref: core.forgetting.api.Expired}
    required: [dry_run, workspaces]
  core.forgetting.api.Expired:
    type: object
    properties:
      workspace: {type: string}
      snapshots: {type: integer}
      events: {type: integer}
      rejected: {type: integer}
      certificate:
        anyOf:
        - {$ref: domain.forgetting.Certificate}
        - {type: 'null'}
    required: [workspace, snapshots, events, rejected]
  core.forgetting.api.PurgePlan:
    type: object
    properties:
      id: {type: string}
      name: {type: string}
      sources: {type: integer}
      memories: {type: integer}
      snapshots: {type: integer}
      events: {type: integer}
      episodes: {type: integer}
      reissued: {type: integer}
      same_bytes:
        type: tuple
        items: {type: string}
      on_hold:
        type: tuple
        items: {type: string}
      copies:
        type: tuple
        items: {$ref: core.forgetting.api.Copy}
      remaining:
        type: tuple
        items: {type: string}
      digest: {type: string}
    required: [id, name, sources, memories, snapshots, events, reissued, same_bytes, on_hold]
  core.forgetting.api.Standing:
    type: object
    properties:
      id: {type: string}
      revoked: {type: boolean}
      on_hold: {type: boolean}
      copies:
        type: tuple
        items: {$ref: core.forgetting.api.Copy}
    required: [id, revoked, on_hold]
  core.memory.api.AuditReply:
    type: object
    properties:
      proposals:
        type: tuple
        items: {$ref: core.memory.api.RulingView}
      ratified:
        type: tuple
        items: {$ref: core.memory.api.RulingView}
    required: [proposals, ratified]
  core.memory.api.CensusReply:
    type: object
    properties:
      subjects:
        type: dict
        items: {type: integer}
      keys:
        type: dict
        items: {type: integer}
      similar_subjects:
        type: tuple
        items: {$ref: core.memory.api.NearDuplicate}
      similar_keys:
        type: tuple
        items: {$ref: core.memory.api.NearDuplicate}
    required: [subjects, keys, similar_subjects, similar_keys]
  core.memory.api.DecideReply:
    type: object
    properties:
      decided:
        type: tuple
        items: {type: string}
    required: [decided]
  core.memory.api.HistoryReply:
    type: object
    properties:
      memories:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
    required: [memories]
  core.memory.api.InspectReply:
    type: object
    properties:
      memory: {$ref: domain.memory_view.MemoryView}
      versions:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      admission:
        anyOf:
        - type: string
          enum: [pending_verification, quarantined, admitted, discarded, rejected, settled]
        - {type: 'null'}
      attestations:
        type: tuple
        items: {$ref: domain.claim.Attestation}
      public_key: {type: string}
      derivation:
        anyOf:
        - {$ref: domain.query.Receipt}
        - {type: 'null'}
      dependants:
        type: tuple
        items: {type: string}
    required: [memory, versions, public_key]
  core.memory.api.NearDuplicate:
    type: object
    properties:
      name: {type: string}
      other: {type: string}
      likeness: {type: number}
    required: [name, other, likeness]
  core.memory.api.OpenReply:
    type: object
    properties:
      memory: {$ref: domain.memory_view.MemoryView}
      passages:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
    required: [memory, passages]
  core.memory.api.ReconcileReply:
    type: object
    properties:
      subject: {$ref: core.memory.api.Reconciled}
      key:
        anyOf:
        - {$ref: core.memory.api.Reconciled}
        - {type: 'null'}
    required: [subject]
  core.memory.api.Reconciled:
    type: object
    properties:
      match:
        type: string
        enum: [reuse, uncertain, new]
      name: {type: string}
      similar:
        type: tuple
        items: {type: string}
    required: [match, name]
  core.memory.api.ReviewGroup:
    type: object
    properties:
      id: {type: string}
      queue:
        type: string
        enum: [admission, staleness, conflict, permission, new_type, ontology]
      blocked_by: {type: string}
      question: {type: string}
      count: {type: integer}
      items:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      pinned_ids:
        type: tuple
        items: {type: string}
    required: [id, queue, blocked_by, question, count, items]
  core.memory.api.ReviewReply:
    type: object
    properties:
      groups:
        type: tuple
        items: {$ref: core.memory.api.ReviewGroup}
      pending_verification: {type: integer}
    required: [groups, pending_verification]
  core.memory.api.RulingView:
    type: object
    properties:
      id: {type: string}
      kind:
        type: string
        enum: [subject_alias, key_alias, cardinality, split, update, type]
      name: {type: string}
      target: {type: string}
      claims:
        type: tuple
        items: {type: string}
      state:
        type: string
        enum: [proposed, ratified, dismissed, reverted]
      score: {type: number}
      why: {type: string}
    required: [id, kind, name, target, state]
  core.memory.api.TypesReply:
    type: object
    properties:
      types:
        type: dict
        items:
          type: string
          enum: [candidate, experimental, stable, deprecated]
    required: [types]
  core.memory.api.WriteReply:
    type: object
    properties:
      outcome:
        type: string
        enum: [admitted, waiting, pending_verification, rejected]
      id: {type: string}
      reasons:
        type: tuple
        items: {type: string}
      memories:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      superseded:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      notices:
        type: tuple
        items: {type: string}
    required: [outcome, id, memories]
  core.recall.api.Answer:
    type: object
    properties:
      state:
        type: string
        enum: [current, stale, changed_needs_review, conflicting, restricted, unavailable, forbidden, no_evidence]
      sentences:
        type: tuple
        items: {$ref: core.recall.api.Sentence}
      memories:
        type: tuple
        items: {$ref: core.recall.api.Result}
      withheld:
        type: tuple
        items: {type: string}
      written_by: {type: string}
      notices:
        type: tuple
        items: {type: string}
      receipt:
        anyOf:
        - {$ref: domain.query.Receipt}
        - {type: 'null'}
    required: [state]
  core.recall.api.EngineReport:
    type: object
    properties:
      engine:
        type: string
        enum: [working, local, graph, hindsight]
      outcome:
        type: string
        enum: [answered, late, failed, resting, skipped]
      proposed: {type: integer}
      detail: {type: string}
    required: [engine, outcome]
  core.recall.api.RecallReply:
    type: object
    properties:
      state:
        type: string
        enum: [current, stale, changed_needs_review, conflicting, restricted, unavailable, forbidden, no_evidence]
      results:
        type: tuple
        items: {$ref: core.recall.api.Result}
      notices:
        type: tuple
        items: {type: string}
      engines:
        type: tuple
        items: {$ref: core.recall.api.EngineReport}
      unmentioned:
        anyOf:
        - type: tuple
          items: {type: string}
        - {type: 'null'}
      considered:
        anyOf:
        - type: tuple
          items: {$ref: domain.memory_view.Considered}
        - {type: 'null'}
      withheld:
        type: tuple
        items: {type: string}
      receipt: {$ref: domain.query.Receipt}
    required: [state, results, receipt]
  core.recall.api.ReplayReply:
    type: object
    properties:
      outcome:
        type: string
        enum: [exact, mismatch, missing_inputs, unavailable_models, integrity_unknown]
      detail: {type: string}
      results:
        type: tuple
        items: {$ref: core.recall.api.Result}
    required: [outcome, detail]
  core.recall.api.Result:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      status:
        type: string
        enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      context:
        type: tuple
        items: {type: string}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability:
        type: string
        enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
      valid_from: {type: AwareDatetime}
      valid_to:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      recorded_at: {type: AwareDatetime}
      withdrawal:
        anyOf:
        - {$ref: domain.memory.Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: domain.memory_view.ClaimView}
        - {type: 'null'}
      conflicts:
        type: tuple
        items: {$ref: domain.memory_view.Conflict}
      workspace: {type: string}
      score: {type: number}
      engine:
        type: string
        enum: [working, local, graph, hindsight]
      seems_to_update:
        anyOf:
        - {type: string}
        - {type: 'null'}
      usefulness:
        anyOf:
        - {$ref: domain.outcomes.Usefulness}
        - {type: 'null'}
      duplicates:
        type: tuple
        items: {type: string}
      explanation:
        anyOf:
        - {$ref: core.recall.api.ScoreBreakdown}
        - {type: 'null'}
    required: [id, text, status, citations, reliability, valid_from, recorded_at, workspace, score]
  core.recall.api.ScoreBreakdown:
    type: object
    properties:
      parts:
        type: dict
        items: {type: number}
      signals:
        type: dict
        items: {type: number}
      matched:
        type: tuple
        items: {type: string}
    required: [parts, signals, matched]
  core.recall.api.Sentence:
    type: object
    properties:
      text: {type: string}
      cites:
        type: tuple
        items: {type: string}
    required: [text, cites]
  core.sources.api.Block:
    type: object
    properties:
      locator: {$ref: domain.reading.Locator}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      pieces:
        type: tuple
        items: {$ref: core.sources.api.Piece}
    required: [locator, pieces]
  core.sources.api.BrowseReply:
    type: object
    properties:
      memories:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      total: {type: integer}
    required: [memories, total]
  core.sources.api.ClassifyReply:
    type: object
    properties:
      sources:
        type: tuple
        items: {type: string}
    required: [sources]
  core.sources.api.Described:
    type: object
    properties:
      sensitivity:
        anyOf:
        - type: string
          enum: [low, medium, high, restricted]
        - {type: 'null'}
      domain:
        anyOf:
        - type: string
          enum: [shared, professional, personal, private]
        - {type: 'null'}
      reliability:
        anyOf:
        - type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        - {type: 'null'}
      to_provider: {type: boolean}
      outcome:
        anyOf:
        - type: string
          enum: [committed, unchanged, not_staged, overtaken, forgotten, withheld]
        - {type: 'null'}
      kept_sha256:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reasons:
        type: tuple
        items: {type: string}
      given:
        type: dict
        items: {}
  core.sources.api.DiffLine:
    type: object
    properties:
      change:
        type: string
        enum: [same, added, removed, skipped]
      earlier:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      later:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      text: {type: string}
    required: [change]
  core.sources.api.DiffReply:
    type: object
    properties:
      lines:
        type: tuple
        items: {$ref: core.sources.api.DiffLine}
      total: {type: integer}
    required: [lines, total]
  core.sources.api.ExtractionEstimate:
    type: object
    properties:
      provider:
        anyOf:
        - {type: string}
        - {type: 'null'}
      passages: {type: integer}
      calls: {type: integer}
      tokens: {type: integer}
      restricted_files: {type: integer}
  core.sources.api.FindSourcesReply:
    type: object
    properties:
      sources:
        type: tuple
        items: {$ref: core.sources.api.SourceInfo}
      total: {type: integer}
      counts:
        type: dict
        items: {type: integer}
    required: [sources, total, counts]
  core.sources.api.Piece:
    type: object
    properties:
      text: {type: string}
      marked: {type: boolean}
    required: [text]
  core.sources.api.Preview:
    type: object
    properties:
      sha256: {type: string}
      passages: {type: integer}
      secret_count: {type: integer}
      secrets:
        type: tuple
        items: {$ref: core.sources.api.SecretPreview}
      warnings:
        type: tuple
        items: {type: string}
      flags:
        type: tuple
        items:
          type: string
          enum: [supported, temporary, unsupported, uncertain, restricted, legal, medical, financial, conflict,
            permission_risk, instructs_agent, self_attested, new_type, manual, edited_on_both_sides]
    required: [sha256, passages]
  core.sources.api.Provenance:
    type: object
    properties:
      sensitivity:
        anyOf:
        - type: string
          enum: [low, medium, high, restricted]
        - {type: 'null'}
      domain:
        anyOf:
        - type: string
          enum: [shared, professional, personal, private]
        - {type: 'null'}
      reliability:
        anyOf:
        - type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        - {type: 'null'}
      kind:
        anyOf:
        - type: string
          enum: [file, web_page, email, record, note, session]
        - {type: 'null'}
      owner:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      let_in: {type: boolean}
      extract:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
      given:
        type: dict
        items: {}
  core.sources.api.SecretPreview:
    type: object
    properties:
      kind: {type: string}
      where: {type: string}
      masked: {type: string}
    required: [kind, where, masked]
  core.sources.api.SnapshotInfo:
    type: object
    properties:
      sha256: {type: string}
      size_bytes: {type: integer}
      format:
        type: string
        enum: [markdown, text, pdf, docx, conversation]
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
        type: tuple
        items: {type: string}
      stands_for:
        type: tuple
        items: {type: string}
      recorded_at: {type: AwareDatetime}
    required: [sha256, size_bytes, format, reader, label, owner, recorded_at]
  core.sources.api.SourceInfo:
    type: object
    properties:
      kind:
        type: string
        enum: [file, web_page, email, record, note, session]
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
        type: tuple
        items: {type: string}
      root:
        anyOf:
        - {type: string}
        - {type: 'null'}
      aliases:
        type: tuple
        items: {type: string}
      snapshot: {type: string}
      format:
        type: string
        enum: [markdown, text, pdf, docx, conversation]
      state:
        type: string
        enum: [present, missing, unavailable]
      state_reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      missing_since:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      revoked: {type: boolean}
      on_hold: {type: boolean}
      edited_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      sensitivity:
        type: string
        enum: [low, medium, high, restricted]
      domain:
        type: string
        enum: [shared, professional, personal, private]
      reliability:
        type: string
        enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
      chosen:
        type: tuple
        items: {type: string}
      extract: {type: boolean}
      tags:
        type: tuple
        items: {type: string}
      links:
        type: tuple
        items: {type: string}
      file:
        anyOf:
        - {$ref: domain.files.FileState}
        - {type: 'null'}
      id: {type: string}
      version: {type: integer}
      recorded_at: {type: AwareDatetime}
    required: [kind, label, location, snapshot, format, sensitivity, domain, reliability, id, version, recorded_at]
  core.sources.api.SourceReply:
    type: object
    properties:
      source: {$ref: core.sources.api.SourceInfo}
      snapshots:
        type: tuple
        items: {$ref: core.sources.api.SnapshotInfo}
      passages: {type: integer}
    required: [source, snapshots, passages]
  core.sources.api.SourceText:
    type: object
    properties:
      source: {$ref: core.sources.api.SourceInfo}
      snapshot: {$ref: core.sources.api.SnapshotInfo}
      blocks:
        type: tuple
        items: {$ref: core.sources.api.Block}
      offset: {type: integer}
      total: {type: integer}
    required: [source, snapshot, blocks, offset, total]
  core.sources.client.plan.ImportPlan:
    type: object
    properties:
      workspace: {type: string}
      files:
        type: tuple
        items: {$ref: core.sources.client.plan.PlannedFile}
      plan_format:
        type: integer
        enum: [1]
      id: {type: string}
      client: {type: string}
      origin:
        anyOf:
        - {type: string}
        - {type: 'null'}
      origin_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reread: {type: boolean}
      extraction:
        anyOf:
        - {$ref: core.sources.api.ExtractionEstimate}
        - {type: 'null'}
      provenance: {$ref: core.sources.api.Provenance}
      mass_disappearance:
        type: tuple
        items: {type: string}
      counts:
        type: dict
        items: {type: integer}
      writes: {type: boolean}
    required: [workspace, files, id, client, provenance]
  core.sources.client.plan.ImportReport:
    type: object
    properties:
      workspace: {type: string}
      files:
        type: tuple
        items: {$ref: core.sources.client.plan.PlannedFile}
      passages_added: {type: integer}
      passages_ended: {type: integer}
      notices:
        type: tuple
        items: {type: string}
      counts:
        type: dict
        items: {type: integer}
      refused:
        type: list
        items: {$ref: core.sources.client.plan.PlannedFile}
    required: [workspace, files, passages_added, passages_ended, notices]
  core.sources.client.plan.PlannedFile:
    type: object
    properties:
      action:
        type: string
        enum: [new, changed, moved, returned, unchanged, missing, unavailable, skipped, refused]
      label: {type: string}
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      location: {type: string}
      root:
        anyOf:
        - {type: string}
        - {type: 'null'}
      aliases:
        type: tuple
        items: {type: string}
      source_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      source_version:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      least: {$ref: domain.classifying.Classes}
      classes:
        anyOf:
        - {$ref: core.sources.api.Described}
        - {type: 'null'}
      vanished_from:
        anyOf:
        - {type: string}
        - {type: 'null'}
      format:
        anyOf:
        - type: string
          enum: [markdown, text, pdf, docx, conversation]
        - {type: 'null'}
      sha256:
        anyOf:
        - {type: string}
        - {type: 'null'}
      size_bytes: {type: integer}
      has_new_bytes: {type: boolean}
      writes: {type: boolean}
      preview:
        anyOf:
        - {$ref: core.sources.api.Preview}
        - {type: 'null'}
    required: [action, label, location]
  features.health.api.Check:
    type: object
    properties:
      name: {type: string}
      ok: {type: boolean}
      detail: {type: string}
    required: [name, ok, detail]
  core.vault.api.ClockReply:
    type: object
    properties:
      now: {type: AwareDatetime}
      doubts:
        type: tuple
        items: {type: string}
    required: [now, doubts]
  core.vault.api.Damage:
    type: object
    properties:
      what: {type: string}
      problem: {type: string}
    required: [what, problem]
  core.vault.api.DayUsage:
    type: object
    properties:
      day: {type: string}
      purpose: {type: string}
      calls: {type: integer}
      input_tokens: {type: integer}
      output_tokens: {type: integer}
    required: [day, purpose, calls, input_tokens, output_tokens]
  features.health.api.DoctorReply:
    type: object
    properties:
      ok: {type: boolean}
      checks:
        type: tuple
        items: {$ref: features.health.api.Check}
    required: [ok, checks]
  features.health.api.JobGroup:
    type: object
    properties:
      kind:
        type: string
        enum: [embed, extract, clean_up, distil, label, link, compare, summarise, verify, verify_by_provider, recheck,
          revalidate]
      state:
        type: string
        enum: [waiting, running, postponed, scheduled, paused, dead]
      jobs: {type: integer}
      note:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [kind, state, jobs, note]
  core.vault.api.MendReply:
    type: object
    properties:
      ok: {type: boolean}
      entries: {type: integer}
      keys: {type: integer}
      files: {type: integer}
      jobs: {type: integer}
      reindexed: {type: boolean}
      unmended:
        type: tuple
        items: {$ref: core.vault.api.Damage}
      withheld:
        type: tuple
        items: {type: string}
      give_up:
        anyOf:
        - {type: string}
        - {type: 'null'}
      given_up: {type: boolean}
      notices:
        type: tuple
        items: {type: string}
    required: [ok, entries, keys, files, jobs, reindexed, unmended, withheld, give_up, given_up]
  core.vault.api.PolicyReply:
    type: object
    properties:
      policy: {$ref: domain.policy.Policy}
      overruled:
        type: tuple
        items: {type: string}
    required: [policy, overruled]
  core.vault.api.ProjectionStatus:
    type: object
    properties:
      name: {type: string}
      state:
        type: string
        enum: [current, behind, down, 'off']
      behind: {type: integer}
      detail: {type: string}
    required: [name, state]
  core.vault.api.ProjectionsReply:
    type: object
    properties:
      projections:
        type: tuple
        items: {$ref: core.vault.api.ProjectionStatus}
    required: [projections]
  core.vault.api.ProviderReply:
    type: object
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
        type: tuple
        items: {$ref: core.vault.api.DayUsage}
    required: [provider, paused, outage, tokens_today, daily_tokens, usage]
  core.vault.api.RebuildReply:
    type: object
    properties:
      workspaces: {type: integer}
      memories: {type: integer}
    required: [workspaces, memories]
  core.vault.api.RunJobsReply:
    type: object
    properties:
      remaining: {type: integer}
      notices:
        type: tuple
        items: {type: string}
    required: [remaining]
  features.health.api.StatusReply:
    type: object
    properties:
      version: {type: string}
      format: {type: integer}
      ledger_entries: {type: integer}
      workspaces:
        type: tuple
        items: {$ref: features.health.api.WorkspaceStatus}
      jobs:
        type: tuple
        items: {$ref: features.health.api.JobGroup}
      restored_from:
        anyOf:
        - {type: string}
        - {type: 'null'}
      warnings:
        type: tuple
        items: {type: string}
      reminders:
        type: tuple
        items: {type: string}
    required: [version, format, ledger_entries, workspaces, jobs]
  core.vault.api.VerifyReply:
    type: object
    properties:
      ok: {type: boolean}
      entries: {type: integer}
      snapshots: {type: integer}
      citations: {type: integer}
      damage:
        type: tuple
        items: {$ref: core.vault.api.Damage}
    required: [ok, entries, snapshots, citations, damage]
  features.health.api.WorkspaceStatus:
    type: object
    properties:
      name: {type: string}
      sources:
        type: dict
        items: {type: integer}
      memories: {type: integer}
      to_review: {type: integer}
    required: [name, sources, memories, to_review]
  domain.admission.Signals:
    type: object
    properties:
      verification: {$ref: domain.admission.Verification}
      restricted: {type: boolean}
      conflict: {type: boolean}
      self_attested: {type: boolean}
      new_type: {type: boolean}
      temporary: {type: boolean}
      manual: {type: boolean}
    required: [verification]
  domain.admission.Verification:
    type: object
    properties:
      support: {type: number}
      verifier: {type: string}
      mismatches:
        type: tuple
        items:
          type: string
          enum: [quote, number, name, negation, hedge, question, speaker, superseded, subject, value]
      risks:
        type: tuple
        items:
          type: string
          enum: [supported, temporary, unsupported, uncertain, restricted, legal, medical, financial, conflict,
            permission_risk, instructs_agent, self_attested, new_type, manual, edited_on_both_sides]
    required: [support, verifier]
  domain.claim.Attestation:
    type: object
    properties:
      memory: {type: string}
      claim_sha256: {type: string}
      evidence_sha256: {type: string}
      signals:
        anyOf:
        - {$ref: domain.admission.Signals}
        - {type: 'null'}
      policy:
        anyOf:
        - {type: string}
        - {type: 'null'}
      models:
        type: tuple
        items: {type: string}
      outcome:
        type: string
        enum: [auto_activate, activate_ttl, quarantine, discard]
      reasons:
        type: tuple
        items:
          type: string
          enum: [supported, temporary, unsupported, uncertain, restricted, legal, medical, financial, conflict,
            permission_risk, instructs_agent, self_attested, new_type, manual, edited_on_both_sides]
      decided_by: {type: string}
      decided_at: {type: AwareDatetime}
      signature: {type: string}
    required: [memory, claim_sha256, evidence_sha256, outcome, decided_by, decided_at]
  domain.claim.Confidence:
    type: object
    properties:
      alpha: {type: number}
      beta: {type: number}
      mean: {type: number}
      deviation: {type: number}
      witnesses: {type: integer}
    required: [alpha, beta, mean, deviation, witnesses]
  domain.claim.Relation:
    type: object
    properties:
      subject: {type: string}
      predicate: {type: string}
      object: {type: string}
    required: [subject, predicate, object]
  domain.classifying.Classes:
    type: object
    properties:
      sensitivity:
        anyOf:
        - type: string
          enum: [low, medium, high, restricted]
        - {type: 'null'}
      domain:
        anyOf:
        - type: string
          enum: [shared, professional, personal, private]
        - {type: 'null'}
      reliability:
        anyOf:
        - type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        - {type: 'null'}
      given:
        type: dict
        items: {}
  domain.classifying.FolderRule:
    type: object
    properties:
      sensitivity:
        anyOf:
        - type: string
          enum: [low, medium, high, restricted]
        - {type: 'null'}
      domain:
        anyOf:
        - type: string
          enum: [shared, professional, personal, private]
        - {type: 'null'}
      reliability:
        anyOf:
        - type: string
          enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision,
            owner_correction]
        - {type: 'null'}
      path: {type: string}
      given:
        type: dict
        items: {}
    required: [path]
  domain.contract.Contract:
    type: object
    properties:
      rights:
        type: tuple
        items:
          type: string
          enum: [read, write, capture, curate, work, manage]
      workspaces:
        type: tuple
        items: {type: string}
      reads_shared: {type: boolean}
      max_sensitivity:
        type: string
        enum: [low, medium, high, restricted]
      domains:
        type: tuple
        items:
          type: string
          enum: [shared, professional, personal, private]
      uses:
        type: tuple
        items:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
      names_withheld: {type: boolean}
      external_uses:
        type: tuple
        items:
          type: string
          enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
            external_system_update]
      is_owner: {type: boolean}
  domain.conversation.Character:
    type: object
    properties:
      name: {type: string}
      position: {type: string}
      physical_state: {type: string}
    required: [name]
  domain.conversation.JudgedMessage:
    type: object
    properties:
      role:
        type: string
        enum: [user, assistant, system]
      speaker: {type: string}
      time: {type: AwareDatetime}
      parts:
        type: tuple
        items: {$ref: domain.conversation.Part}
      text: {type: string}
    required: [role, speaker, time, parts]
  domain.conversation.NarrativeTime:
    type: object
    properties:
      day: {type: integer}
      time_of_day:
        type: string
        enum: [dawn, morning, noon, afternoon, evening, night]
  domain.conversation.Part:
    type: object
    properties:
      type:
        type: string
        enum: [fact, preference, event, chatter, knowledge]
      importance: {type: number}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
      judge: {type: string}
      id: {type: string}
      text: {type: string}
      valid_to:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      superseded_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [type, importance, judge, id, text]
  domain.conversation.Persona:
    type: object
    properties:
      name: {type: string}
      description: {type: string}
      traits:
        type: tuple
        items: {type: string}
      backstory: {type: string}
      boundaries:
        type: tuple
        items: {type: string}
    required: [name]
  domain.conversation.World:
    type: object
    properties:
      place: {type: string}
      ongoing_action: {type: string}
      characters:
        type: tuple
        items: {$ref: domain.conversation.Character}
      last_action_possible: {type: boolean}
  domain.disclosure.DisclosedEntry:
    type: object
    properties:
      position: {type: integer}
      recorded_at: {type: integer}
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
        - {type: integer}
        - {type: 'null'}
      write_key:
        anyOf:
        - {type: bytes}
        - {type: 'null'}
      previous_hash: {type: string}
      sealed: {type: bytes}
      key: {type: string}
      inclusion:
        type: tuple
        items: {type: string}
    required: [position, recorded_at, kind, subject, workspace, parent, replaces, write_key, previous_hash, sealed,
      key]
  domain.files.FileState:
    type: object
    properties:
      path: {type: string}
      size_bytes: {type: integer}
      modified_at: {type: AwareDatetime}
      executable: {type: boolean}
      author:
        type: string
        enum: [owner, session, agent]
      writer: {type: string}
      is_memory: {type: boolean}
    required: [path, size_bytes, modified_at, author, writer, is_memory]
  domain.forgetting.Certificate:
    type: object
    properties:
      purge: {type: string}
      target: {type: string}
      position: {type: integer}
      chain_hash: {type: string}
      keys_destroyed: {type: integer}
      outstanding:
        type: tuple
        items: {type: string}
      issued_at: {type: AwareDatetime}
      public_key: {type: string}
      signature: {type: string}
    required: [purge, target, position, chain_hash, keys_destroyed, outstanding, issued_at, public_key]
  domain.journal.Line:
    type: object
    properties:
      text: {type: string}
      cites:
        type: tuple
        items: {type: string}
    required: [text, cites]
  domain.journal.Section:
    type: object
    properties:
      heading:
        type: string
        enum: [sessions, decisions, lessons, preferences, facts, superseded, commits, files, errors, gaps, notes,
          imports]
      lines:
        type: tuple
        items: {$ref: domain.journal.Line}
      left_out: {type: integer}
    required: [heading, lines, left_out]
  domain.memory.Withdrawal:
    type: object
    properties:
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      corrected_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
  domain.memory_view.Citation:
    type: object
    properties:
      source: {type: string}
      source_id: {type: string}
      snapshot: {type: string}
      locator: {$ref: domain.reading.Locator}
      quote: {type: string}
    required: [source, source_id, snapshot, locator, quote]
  domain.memory_view.ClaimView:
    type: object
    properties:
      subject: {type: string}
      key: {type: string}
      value: {type: string}
      type: {type: string}
      confidence: {$ref: domain.claim.Confidence}
      entities:
        type: tuple
        items: {type: string}
      relations:
        type: tuple
        items: {$ref: domain.claim.Relation}
      uncertainty:
        anyOf:
        - {type: string}
        - {type: 'null'}
      expires_at:
        anyOf:
        - {type: AwareDatetime}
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
        type: tuple
        items: {type: string}
    required: [subject, key, value, type, confidence]
  domain.memory_view.Conflict:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      value: {type: string}
      reliability:
        type: string
        enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      preferred: {type: boolean}
      rule: {type: string}
    required: [id, text, value, reliability, citations, preferred, rule]
  domain.memory_view.Considered:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      verdict:
        type: string
        enum: [served, merged, left_out]
      reason: {type: string}
    required: [id, text, verdict, reason]
  domain.memory_view.MemoryView:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      status:
        type: string
        enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      context:
        type: tuple
        items: {type: string}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability:
        type: string
        enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
      valid_from: {type: AwareDatetime}
      valid_to:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      recorded_at: {type: AwareDatetime}
      withdrawal:
        anyOf:
        - {$ref: domain.memory.Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: domain.memory_view.ClaimView}
        - {type: 'null'}
      conflicts:
        type: tuple
        items: {$ref: domain.memory_view.Conflict}
    required: [id, text, status, citations, reliability, valid_from, recorded_at]
  domain.outcomes.Usefulness:
    type: object
    properties:
      successes: {type: integer}
      failures: {type: integer}
      score: {type: number}
      promoted: {type: boolean}
      keeps_helping: {type: boolean}
      lift: {type: number}
  domain.policy.PageSwitches:
    type: object
    properties:
      enabled: {type: boolean}
      restricted: {type: boolean}
  domain.policy.Policy:
    type: object
    properties:
      retention: {$ref: domain.policy.Retention}
      pages: {$ref: domain.policy.PageSwitches}
      default_sensitivity:
        type: string
        enum: [low, medium, high, restricted]
      default_domain:
        type: string
        enum: [shared, professional, personal, private]
      rules:
        type: tuple
        items: {$ref: domain.classifying.FolderRule}
  domain.policy.Retention:
    type: object
    properties:
      session_days:
        anyOf:
        - {type: number}
        - {type: 'null'}
      restricted_days:
        anyOf:
        - {type: number}
        - {type: 'null'}
      rejected_days:
        anyOf:
        - {type: number}
        - {type: 'null'}
      longest_silence: {type: timedelta}
  domain.query.At:
    type: object
    properties:
      step:
        type: string
        enum: [at]
      as_of:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      known_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
  domain.query.Combine:
    type: object
    properties:
      step:
        type: string
        enum: [combine]
      how:
        type: string
        enum: [union, intersection, difference]
      other: {$ref: domain.query.Query}
    required: [how, other]
  domain.query.Compose:
    type: object
    properties:
      step:
        type: string
        enum: [compose]
      budget_tokens: {type: integer}
    required: [budget_tokens]
  domain.query.Decay:
    type: object
    properties:
      step:
        type: string
        enum: [decay]
      half_life_days: {type: number}
    required: [half_life_days]
  domain.query.Proposal:
    type: object
    properties:
      selection: {type: integer}
      engine:
        type: string
        enum: [working, local, graph, hindsight]
      ids:
        type: tuple
        items: {type: string}
    required: [selection, engine, ids]
  domain.query.Query:
    type: object
    properties:
      steps:
        type: tuple
        items:
          anyOf:
          - {$ref: domain.query.Select}
          - {$ref: domain.query.At}
          - {$ref: domain.query.Decay}
          - {$ref: domain.query.Rank}
          - {$ref: domain.query.Combine}
          - {$ref: domain.query.Resolve}
          - {$ref: domain.query.Require}
          - {$ref: domain.query.Compose}
      is_deep: {type: boolean}
      size: {type: integer}
    required: [steps]
  domain.query.Rank:
    type: object
    properties:
      step:
        type: string
        enum: [rank]
      by:
        type: string
        enum: [relevance, confidence, recency, reliability]
    required: [by]
  domain.query.Receipt:
    type: object
    properties:
      workspace: {type: string}
      shared:
        type: tuple
        items: {type: string}
      query: {$ref: domain.query.Query}
      position: {type: integer}
      chain_hash: {type: string}
      clock: {type: AwareDatetime}
      contract: {$ref: domain.contract.Contract}
      ranker: {type: string}
      embedder:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reranker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      proposals:
        type: tuple
        items: {$ref: domain.query.Proposal}
      results:
        type: tuple
        items: {type: string}
    required: [workspace, query, position, chain_hash, clock, contract, ranker, results]
  domain.query.Require:
    type: object
    properties:
      step:
        type: string
        enum: [require]
      statuses:
        type: tuple
        items:
          type: string
          enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
    required: [statuses]
  domain.query.Resolve:
    type: object
    properties:
      step:
        type: string
        enum: [resolve]
  domain.query.Select:
    type: object
    properties:
      step:
        type: string
        enum: [select]
      text:
        anyOf:
        - {type: string}
        - {type: 'null'}
      ids:
        anyOf:
        - type: tuple
          items: {type: string}
        - {type: 'null'}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
      key:
        anyOf:
        - {type: string}
        - {type: 'null'}
      type:
        anyOf:
        - {type: string}
        - {type: 'null'}
      limit: {type: integer}
      effort:
        type: string
        enum: [fast, deep]
      engines:
        type: tuple
        items:
          type: string
          enum: [working, local, graph, hindsight]
      working_set_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      statuses:
        anyOf:
        - type: tuple
          items:
            type: string
            enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
        - {type: 'null'}
      usefulness: {type: boolean}
  domain.reading.Locator:
    type: object
    properties:
      lines:
        anyOf:
        - type: tuple
          prefixItems:
          - {type: integer}
          - {type: integer}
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
  features.access.api.ActionView:
    type: object
    properties:
      id: {type: string}
      use:
        type: string
        enum: [external_draft, internal_draft, decision_support, interaction_brief, strategic_analysis, audit_and_proof,
          external_system_update]
      content: {type: string}
      sha256: {type: string}
      memories:
        type: tuple
        items: {type: string}
      requested_by: {type: string}
      state:
        type: string
        enum: [waiting, confirmed, declined, used]
    required: [id, use, content, sha256, memories, requested_by, state]
  features.access.api.ActionsReply:
    type: object
    properties:
      actions:
        type: tuple
        items: {$ref: features.access.api.ActionView}
      waiting_elsewhere:
        type: tuple
        items: {type: string}
    required: [actions]
  features.access.api.CallerReply:
    type: object
    properties:
      name: {type: string}
      contract: {$ref: domain.contract.Contract}
      shared_workspaces:
        type: tuple
        items: {type: string}
      has_provider: {type: boolean}
    required: [name, contract, shared_workspaces]
  features.access.api.NewToken:
    type: object
    properties:
      id: {type: string}
      name: {type: string}
      contract: {$ref: domain.contract.Contract}
      revoked: {type: boolean}
      recorded_at: {type: AwareDatetime}
      token: {type: string}
    required: [id, name, contract, revoked, recorded_at, token]
  features.access.api.Pass:
    type: object
    properties:
      secret: {type: string}
      expires_at: {type: AwareDatetime}
    required: [secret, expires_at]
  features.access.api.Reader:
    type: object
    properties:
      name: {type: string}
      times: {type: integer}
      first: {type: AwareDatetime}
      last: {type: AwareDatetime}
    required: [name, times, first, last]
  features.access.api.ReadersReply:
    type: object
    properties:
      readers:
        type: tuple
        items: {$ref: features.access.api.Reader}
    required: [readers]
  features.access.api.TokenInfo:
    type: object
    properties:
      id: {type: string}
      name: {type: string}
      contract: {$ref: domain.contract.Contract}
      revoked: {type: boolean}
      recorded_at: {type: AwareDatetime}
    required: [id, name, contract, revoked, recorded_at]
  features.access.api.TokensReply:
    type: object
    properties:
      tokens:
        type: tuple
        items: {$ref: features.access.api.TokenInfo}
    required: [tokens]
  features.access.api.WorkspaceView:
    type: object
    properties:
      name: {type: string}
      shared: {type: boolean}
      memories: {type: integer}
    required: [name, shared, memories]
  features.access.api.WorkspacesReply:
    type: object
    properties:
      workspaces:
        type: tuple
        items: {$ref: features.access.api.WorkspaceView}
    required: [workspaces]
  features.backups.api.BackupInfo:
    type: object
    properties:
      id: {type: string}
      created_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      entries: {type: integer}
      problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [id]
  features.backups.api.BackupsReply:
    type: object
    properties:
      backups:
        type: tuple
        items: {$ref: features.backups.api.BackupInfo}
    required: [backups]
  features.backups.api.NewBackup:
    type: object
    properties:
      id: {type: string}
      created_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      entries: {type: integer}
      problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
      files_copied: {type: integer}
      pruned: {type: integer}
      notices:
        type: tuple
        items: {type: string}
    required: [id, files_copied, pruned]
  features.backups.api.Place:
    type: object
    properties:
      id: {type: string}
      path: {type: string}
      client:
        anyOf:
        - {type: string}
        - {type: 'null'}
      in_reach: {type: boolean}
      in_home: {type: boolean}
      belongs_to:
        anyOf:
        - {type: string}
        - {type: 'null'}
      newest_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      purges_behind: {type: integer}
    required: [id, path]
  features.backups.api.PlacesReply:
    type: object
    properties:
      places:
        type: tuple
        items: {$ref: features.backups.api.Place}
    required: [places]
  features.conversations.api.AddedReply:
    type: object
    properties:
      memories:
        type: tuple
        items: {$ref: features.conversations.api.ConversationMemory}
      superseded:
        type: tuple
        items: {$ref: features.conversations.api.ConversationMemory}
      world:
        anyOf:
        - {$ref: domain.conversation.World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: domain.conversation.NarrativeTime}
        - {type: 'null'}
      notices:
        type: tuple
        items: {type: string}
    required: [memories, superseded, world, time]
  features.conversations.api.ContextReply:
    type: object
    properties:
      text: {type: string}
      tokens: {type: integer}
      memories:
        type: tuple
        items: {$ref: features.conversations.api.ConversationMemory}
      persona:
        anyOf:
        - {$ref: domain.conversation.Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: domain.conversation.World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: domain.conversation.NarrativeTime}
        - {type: 'null'}
      notices:
        type: tuple
        items: {type: string}
    required: [text, tokens, memories, persona, world, time]
  features.conversations.api.ConversationMemory:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      speaker: {type: string}
      said_at: {type: AwareDatetime}
      message:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      type:
        type: string
        enum: [fact, preference, event, chatter, knowledge]
      importance: {type: number}
      subject:
        anyOf:
        - {type: string}
        - {type: 'null'}
      judge: {type: string}
      state:
        type: string
        enum: [current, archived, superseded]
      superseded_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      score:
        anyOf:
        - {type: number}
        - {type: 'null'}
    required: [id, text, speaker, said_at, message, type, importance, subject, judge, state, superseded_by, citations]
  features.conversations.api.ConversationView:
    type: object
    properties:
      name: {type: string}
      own_workspace: {type: string}
      created_at: {type: AwareDatetime}
      messages: {type: integer}
      persona:
        anyOf:
        - {$ref: domain.conversation.Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: domain.conversation.World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: domain.conversation.NarrativeTime}
        - {type: 'null'}
      follows_story: {type: boolean}
      sensitivity:
        type: string
        enum: [low, medium, high, restricted]
      domain:
        type: string
        enum: [shared, professional, personal, private]
    required: [name, own_workspace, created_at, messages, persona, world, time, follows_story, sensitivity, domain]
  features.conversations.api.Explanation:
    type: object
    properties:
      memory: {$ref: features.conversations.api.ConversationMemory}
      reason: {type: string}
      recency: {type: number}
      score_parts:
        type: dict
        items: {type: number}
      supersedes:
        type: tuple
        items: {type: string}
      consolidated_from:
        type: tuple
        items: {type: string}
      consolidated_into:
        type: tuple
        items: {type: string}
    required: [memory, reason, recency, score_parts, supersedes, consolidated_from, consolidated_into]
  features.conversations.api.MemoriesReply:
    type: object
    properties:
      memories:
        type: tuple
        items: {$ref: features.conversations.api.ConversationMemory}
      next:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      notices:
        type: tuple
        items: {type: string}
    required: [memories]
  features.conversations.api.Message:
    type: object
    properties:
      text: {type: string}
      role:
        type: string
        enum: [user, assistant, system]
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      time:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
    required: [text]
  features.conversations.api.SavedConversation:
    type: object
    properties:
      persona:
        anyOf:
        - {$ref: domain.conversation.Persona}
        - {type: 'null'}
      world:
        anyOf:
        - {$ref: domain.conversation.World}
        - {type: 'null'}
      time:
        anyOf:
        - {$ref: domain.conversation.NarrativeTime}
        - {type: 'null'}
      follows_story:
        anyOf:
        - {type: boolean}
        - {type: 'null'}
      sensitivity:
        anyOf:
        - type: string
          enum: [low, medium, high, restricted]
        - {type: 'null'}
      domain:
        anyOf:
        - type: string
          enum: [shared, professional, personal, private]
        - {type: 'null'}
      format:
        type: integer
        enum: [1]
      messages:
        type: tuple
        items: {$ref: domain.conversation.JudgedMessage}
      knowledge:
        type: tuple
        items: {$ref: features.conversations.api.SavedKnowledge}
    required: [format, messages]
  features.conversations.api.SavedKnowledge:
    type: object
    properties:
      text: {type: string}
      cites:
        type: tuple
        items: {type: string}
      judge: {type: string}
    required: [text, cites, judge]
  features.export.api.ExportReport:
    type: object
    properties:
      entries: {type: integer}
      memories: {type: integer}
      sources: {type: integer}
      files: {type: integer}
      written: {type: integer}
      removed: {type: integer}
      masked: {type: integer}
      damage:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [entries, memories, sources, files, written, removed]
  features.export.api.LoadReport:
    type: object
    properties:
      entries: {type: integer}
      public_key: {type: string}
      was_loaded_before: {type: boolean}
      lacks_bars: {type: boolean}
    required: [entries, public_key]
  features.files.api.FileContent:
    type: object
    properties:
      file: {$ref: features.files.api.FileInfo}
      content: {type: bytes}
      is_masked: {type: boolean}
      memories:
        type: dict
        items: {type: string}
    required: [file, content]
  features.files.api.FileInfo:
    type: object
    properties:
      path: {type: string}
      kind:
        type: string
        enum: [file, folder]
      size_bytes: {type: integer}
      modified_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      sha256:
        anyOf:
        - {type: string}
        - {type: 'null'}
      source_id:
        anyOf:
        - {type: string}
        - {type: 'null'}
      executable: {type: boolean}
      read_only: {type: boolean}
      is_memory: {type: boolean}
      is_folder: {type: boolean}
      name: {type: string}
    required: [path, kind]
  features.files.api.FileListing:
    type: object
    properties:
      entries:
        type: tuple
        items: {$ref: features.files.api.FileInfo}
      position: {type: integer}
      last_purge: {type: integer}
    required: [entries, position]
  features.files.api.Match:
    type: object
    properties:
      path: {type: string}
      line: {type: integer}
      text: {type: string}
      passage: {type: string}
      locator: {$ref: domain.reading.Locator}
      memory_id: {type: string}
      score: {type: number}
    required: [path, line, text, passage, locator, memory_id, score]
  features.files.api.Matches:
    type: object
    properties:
      matches:
        type: tuple
        items: {$ref: features.files.api.Match}
      notices:
        type: tuple
        items: {type: string}
    required: [matches]
  features.files.api.WrittenFile:
    type: object
    properties:
      file: {$ref: features.files.api.FileInfo}
      is_conflict: {type: boolean}
      notices:
        type: tuple
        items: {type: string}
    required: [file]
  features.graph.api.Connected:
    type: object
    properties:
      name: {type: string}
      type: {type: string}
      edges: {type: integer}
      is_value: {type: boolean}
    required: [name, type, edges]
  features.graph.api.Edge:
    type: object
    properties:
      id: {type: string}
      subject: {$ref: features.graph.api.Entity}
      predicate: {type: string}
      relation: {type: string}
      object: {$ref: features.graph.api.Entity}
      hop: {type: integer}
      memory: {$ref: domain.memory_view.MemoryView}
      attestation:
        anyOf:
        - {$ref: domain.claim.Attestation}
        - {type: 'null'}
      label: {type: string}
    required: [id, subject, predicate, relation, object, hop, memory]
  features.graph.api.EdgesReply:
    type: object
    properties:
      entity:
        anyOf:
        - {$ref: features.graph.api.Entity}
        - {type: 'null'}
      edges:
        type: tuple
        items: {$ref: features.graph.api.Edge}
      total: {type: integer}
      engine:
        type: string
        enum: [embedded, graphd]
    required: [entity, edges, total, engine]
  features.graph.api.EntitiesReply:
    type: object
    properties:
      entities:
        type: tuple
        items: {$ref: features.graph.api.Connected}
      total: {type: integer}
    required: [entities, total]
  features.graph.api.Entity:
    type: object
    properties:
      name: {type: string}
      type: {type: string}
      is_value: {type: boolean}
    required: [name, type]
  features.graph.api.OntologyReply:
    type: object
    properties:
      version: {type: integer}
      terms:
        type: tuple
        items: {$ref: features.graph.api.Term}
      in_shadow: {type: integer}
    required: [version, terms, in_shadow]
  features.graph.api.Path:
    type: object
    properties:
      entities:
        type: tuple
        items: {$ref: features.graph.api.Entity}
      edges:
        type: tuple
        items: {$ref: features.graph.api.Edge}
      holds: {type: boolean}
      valid_from:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      valid_to:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      status:
        type: string
        enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
      confidence:
        anyOf:
        - {type: number}
        - {type: 'null'}
      drawn: {type: string}
    required: [entities, edges, holds, valid_from, valid_to, status, confidence]
  features.graph.api.PathsReply:
    type: object
    properties:
      paths:
        type: tuple
        items: {$ref: features.graph.api.Path}
      engine:
        type: string
        enum: [embedded, graphd]
    required: [paths, engine]
  features.graph.api.Term:
    type: object
    properties:
      kind:
        type: string
        enum: [type, relation]
      name: {type: string}
      stage:
        type: string
        enum: [core, active, shadow, merged]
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
        - {type: AwareDatetime}
        - {type: 'null'}
      merged_into:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [kind, name, stage]
  features.hindsight.api.BankPlan:
    type: object
    properties:
      workspace: {type: string}
      bank: {type: string}
      to_send: {type: integer}
      to_remove: {type: integer}
      pending: {type: integer}
      documents:
        type: tuple
        items: {$ref: features.hindsight.api.OutgoingDocument}
    required: [workspace, bank, to_send, to_remove, pending, documents]
  features.hindsight.api.HindsightPlan:
    type: object
    properties:
      banks:
        type: tuple
        items: {$ref: features.hindsight.api.BankPlan}
    required: [banks]
  features.hindsight.api.HindsightStatus:
    type: object
    properties:
      name: {type: string}
      state:
        type: string
        enum: [current, behind, down, 'off']
      behind: {type: integer}
      detail: {type: string}
      held: {type: integer}
      pending: {type: integer}
      is_under_way: {type: boolean}
    required: [name, state]
  features.hindsight.api.OutgoingDocument:
    type: object
    properties:
      document_id: {type: string}
      content: {type: string}
      timestamp: {type: string}
      tags:
        type: tuple
        items: {type: string}
      metadata:
        type: dict
        items: {type: string}
    required: [document_id, content, timestamp, tags, metadata]
  features.histories.client.events.Destination:
    type: object
    properties:
      format: {type: string}
      project:
        anyOf:
        - {type: string}
        - {type: 'null'}
      workspace:
        anyOf:
        - {type: string}
        - {type: 'null'}
      sessions: {type: integer}
      events: {type: integer}
    required: [format, project, workspace, sessions, events]
  features.histories.client.events.HistoryPlan:
    type: object
    properties:
      destinations:
        type: tuple
        items: {$ref: features.histories.client.events.Destination}
      skipped:
        type: tuple
        items: {$ref: features.histories.client.events.Remark}
      warnings:
        type: tuple
        items: {$ref: features.histories.client.events.Remark}
      paths:
        type: tuple
        items: {type: Path}
      workspace: {type: string}
      events: {type: integer}
    required: [destinations, skipped, warnings, paths, workspace]
  features.histories.client.events.HistoryReport:
    type: object
    properties:
      destinations:
        type: tuple
        items: {$ref: features.histories.client.events.Destination}
      skipped:
        type: tuple
        items: {$ref: features.histories.client.events.Remark}
      warnings:
        type: tuple
        items: {$ref: features.histories.client.events.Remark}
      stored: {type: integer}
      duplicates: {type: integer}
      refused:
        type: tuple
        items: {$ref: features.histories.client.events.Remark}
      notices:
        type: tuple
        items: {type: string}
      events: {type: integer}
    required: [destinations, skipped, warnings, stored, duplicates, refused, notices]
  features.histories.client.events.Remark:
    type: object
    properties:
      name: {type: string}
      reason: {type: string}
    required: [name, reason]
  features.journal.api.DiscoverReply:
    type: object
    properties:
      created: {type: boolean}
      memories:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      notices:
        type: tuple
        items: {type: string}
    required: [created, memories]
  features.journal.api.JournalReply:
    type: object
    properties:
      span:
        type: string
        enum: [day, week, month]
      first_day: {type: date}
      last_day: {type: date}
      zone: {type: string}
      finished: {type: boolean}
      summary:
        type: tuple
        items: {$ref: domain.journal.Line}
      summary_pending: {type: boolean}
      sections:
        type: tuple
        items: {$ref: domain.journal.Section}
    required: [span, first_day, last_day, zone, finished, summary, summary_pending, sections]
  features.outcomes.api.ConsolidateReply:
    type: object
    properties:
      folded:
        type: tuple
        items:
          type: tuple
          items: {$ref: domain.memory_view.MemoryView}
      promoted:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
    required: [folded, promoted]
  features.outcomes.api.EpisodeReply:
    type: object
    properties:
      id: {type: string}
      task: {type: string}
      opened_by: {type: string}
      opened_at: {type: AwareDatetime}
      outcome:
        anyOf:
        - type: string
          enum: [success, failure]
        - {type: 'null'}
      served:
        type: tuple
        items: {$ref: features.outcomes.api.ServedMemory}
      notices:
        type: tuple
        items: {type: string}
    required: [id, task, opened_by, opened_at, served]
  features.outcomes.api.EpisodeView:
    type: object
    properties:
      id: {type: string}
      task: {type: string}
      opened_by: {type: string}
      opened_at: {type: AwareDatetime}
      outcome:
        anyOf:
        - type: string
          enum: [success, failure]
        - {type: 'null'}
    required: [id, task, opened_by, opened_at]
  features.outcomes.api.EpisodesReply:
    type: object
    properties:
      episodes:
        type: tuple
        items: {$ref: features.outcomes.api.EpisodeView}
    required: [episodes]
  features.outcomes.api.InferredClaim:
    type: object
    properties:
      outcome:
        type: string
        enum: [admitted, waiting, pending_verification, rejected]
      id: {type: string}
      reasons:
        type: tuple
        items: {type: string}
      memories:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      superseded:
        type: tuple
        items: {$ref: domain.memory_view.MemoryView}
      notices:
        type: tuple
        items: {type: string}
      text: {type: string}
      derived_from:
        type: tuple
        items: {type: string}
    required: [outcome, id, memories, text, derived_from]
  features.outcomes.api.InferredReply:
    type: object
    properties:
      claims:
        type: tuple
        items: {$ref: features.outcomes.api.InferredClaim}
      notices:
        type: tuple
        items: {type: string}
  features.outcomes.api.ServedMemory:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      status:
        type: string
        enum: [fresh, stale, unavailable, changed, needs_review, conflicting, historical_only, do_not_use]
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      context:
        type: tuple
        items: {type: string}
      speaker:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reliability:
        type: string
        enum: [inference, transcript, outside_document, email, meeting_note, direct_note, confirmed_decision, owner_correction]
      valid_from: {type: AwareDatetime}
      valid_to:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      recorded_at: {type: AwareDatetime}
      withdrawal:
        anyOf:
        - {$ref: domain.memory.Withdrawal}
        - {type: 'null'}
      replaced_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      claim:
        anyOf:
        - {$ref: domain.memory_view.ClaimView}
        - {type: 'null'}
      conflicts:
        type: tuple
        items: {$ref: domain.memory_view.Conflict}
      usefulness:
        anyOf:
        - {$ref: domain.outcomes.Usefulness}
        - {type: 'null'}
      credited: {type: boolean}
    required: [id, text, status, citations, reliability, valid_from, recorded_at, credited]
  features.pages.api.PagesStatus:
    type: object
    properties:
      enabled: {type: boolean}
      folder: {type: string}
      pages: {type: integer}
      lag: {type: integer}
      synced_at:
        anyOf:
        - {type: AwareDatetime}
        - {type: 'null'}
      notices:
        type: tuple
        items: {type: string}
    required: [enabled, folder, pages, lag, synced_at, notices]
  features.pages.api.SyncReport:
    type: object
    properties:
      folder: {type: string}
      pages: {type: integer}
      written: {type: integer}
      removed: {type: integer}
      remaining: {type: integer}
      is_cleared: {type: boolean}
      taken:
        type: tuple
        items: {$ref: features.pages.api.Taken}
      notices:
        type: tuple
        items: {type: string}
    required: [folder]
  features.pages.api.Taken:
    type: object
    properties:
      path: {type: string}
      effect:
        type: string
        enum: [corrected, noted, to_review, imported]
      workspace: {type: string}
      id: {type: string}
    required: [path, effect, workspace, id]
  features.pages.client.Adoption:
    type: object
    properties:
      imported: {$ref: core.sources.client.plan.ImportReport}
      sync: {$ref: features.pages.api.SyncReport}
    required: [imported, sync]
  features.pages.client.MigratedFile:
    type: object
    properties:
      path: {type: string}
      outcome:
        type: string
        enum: [copy, present, skip]
      to:
        anyOf:
        - {type: string}
        - {type: 'null'}
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [path, outcome]
  features.pages.client.Migration:
    type: object
    properties:
      files:
        type: tuple
        items: {$ref: features.pages.client.MigratedFile}
      sync:
        anyOf:
        - {$ref: features.pages.api.SyncReport}
        - {type: 'null'}
    required: [files]
  features.proofs.api.Acceptance:
    type: object
    properties:
      accepted:
        type: tuple
        items: {$ref: features.proofs.api.Accepted}
    required: [accepted]
  features.proofs.api.Accepted:
    type: object
    properties:
      server: {type: string}
      problem: {type: string}
      events_to_resend: {type: integer}
    required: [server, problem, events_to_resend]
  features.proofs.api.CheckedProof:
    type: object
    properties:
      question: {type: string}
      known_at: {type: AwareDatetime}
      state:
        type: string
        enum: [current, stale, changed_needs_review, conflicting, restricted, unavailable, forbidden, no_evidence]
      sentences:
        type: tuple
        items: {$ref: core.recall.api.Sentence}
      public_key: {type: string}
      quotes_in_ledger: {type: integer}
      quotes_in_snapshots: {type: integer}
      attestations: {type: integer}
      notices:
        type: tuple
        items: {type: string}
    required: [question, known_at, state, sentences, public_key, quotes_in_ledger, quotes_in_snapshots, attestations,
      notices]
  features.proofs.api.Checkpoint:
    type: object
    properties:
      size: {type: integer}
      root: {type: string}
      public_key: {type: string}
      signature: {type: string}
    required: [size, root, public_key]
  features.proofs.api.Proof:
    type: object
    properties:
      format:
        type: string
        enum: [memvault proof 1]
      question: {type: string}
      as_of: {type: AwareDatetime}
      known_at: {type: AwareDatetime}
      state:
        type: string
        enum: [current, stale, changed_needs_review, conflicting, restricted, unavailable, forbidden, no_evidence]
      sentences:
        type: tuple
        items: {$ref: core.recall.api.Sentence}
      memories:
        type: tuple
        items: {$ref: features.proofs.api.ProvenMemory}
      snapshots:
        type: tuple
        items: {$ref: features.proofs.api.ProvenSnapshot}
      checkpoint: {$ref: features.proofs.api.Checkpoint}
      signature: {type: string}
    required: [format, question, as_of, known_at, state, sentences, memories, snapshots, checkpoint]
  features.proofs.api.ProvenMemory:
    type: object
    properties:
      id: {type: string}
      text: {type: string}
      citations:
        type: tuple
        items: {$ref: domain.memory_view.Citation}
      entry: {$ref: domain.disclosure.DisclosedEntry}
      attestations:
        type: tuple
        items: {$ref: domain.disclosure.DisclosedEntry}
    required: [id, text, citations, entry, attestations]
  features.proofs.api.ProvenSnapshot:
    type: object
    properties:
      source_id: {type: string}
      sha256: {type: string}
      entry:
        anyOf:
        - {$ref: domain.disclosure.DisclosedEntry}
        - {type: 'null'}
      content:
        anyOf:
        - {type: bytes}
        - {type: 'null'}
      text:
        anyOf:
        - {type: string}
        - {type: 'null'}
      left_out:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [source_id, sha256, entry]
  features.sessions.api.ActiveMapReply:
    type: object
    properties:
      text: {type: string}
    required: [text]
  features.sessions.api.CaptureReply:
    type: object
    properties:
      events:
        type: tuple
        items: {$ref: features.sessions.api.Captured}
      era: {type: string}
    required: [events, era]
  features.sessions.api.Captured:
    type: object
    properties:
      outcome:
        type: string
        enum: [stored, duplicate, rejected]
      reason:
        anyOf:
        - {type: string}
        - {type: 'null'}
      keep_in_era:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [outcome]
  features.sessions.api.ContextReply:
    type: object
    properties:
      text: {type: string}
      offline_text: {type: string}
      working_set_id: {type: string}
      project_is_new: {type: boolean}
      warnings:
        type: tuple
        items: {type: string}
      era:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [text, working_set_id]
  features.sessions.api.EventView:
    type: object
    properties:
      id: {type: string}
      kind:
        type: string
        enum: [start, end, prompt, reply, tool, file_change, compaction, gap, rewind]
      time: {type: AwareDatetime}
      tool:
        anyOf:
        - {type: string}
        - {type: 'null'}
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
      failed: {type: boolean}
      pinned: {type: boolean}
      tokens: {type: integer}
      text: {type: string}
      offset: {type: integer}
      next_offset:
        anyOf:
        - {type: integer}
        - {type: 'null'}
    required: [id, kind, time, tokens, text]
  features.sessions.api.SessionView:
    type: object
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
      started_at: {type: AwareDatetime}
      last_event_at: {type: AwareDatetime}
      events: {type: integer}
      gaps: {type: integer}
      coverage:
        type: string
        enum: [partial, full]
      injected:
        type: tuple
        items: {type: string}
    required: [working_set_id, agent, agent_session, project, goal, started_at, last_event_at, events, gaps, coverage,
      injected]
  features.sessions.api.SessionsReply:
    type: object
    properties:
      sessions:
        type: tuple
        items: {$ref: features.sessions.api.SessionView}
    required: [sessions]
  features.sessions.api.WorkingSearchReply:
    type: object
    properties:
      events:
        type: tuple
        items: {$ref: features.sessions.api.EventView}
      next_offset:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      tokens: {type: integer}
    required: [events, next_offset, tokens]
  features.workers.api.WorkerInfo:
    type: object
    properties:
      name: {type: string}
      kinds:
        type: tuple
        items:
          type: string
          enum: [embed, extract, clean_up, distil, label, link, compare, summarise, verify, verify_by_provider,
            recheck, revalidate]
      running:
        type: tuple
        items:
          type: string
          enum: [embed, extract, clean_up, distil, label, link, compare, summarise, verify, verify_by_provider,
            recheck, revalidate]
      committed: {type: integer}
      seen_at: {type: AwareDatetime}
      notices:
        type: tuple
        items: {type: string}
    required: [name, kinds, running, committed, seen_at, notices]
  features.workers.api.WorkersReply:
    type: object
    properties:
      workers:
        type: tuple
        items: {$ref: features.workers.api.WorkerInfo}
      notices:
        type: tuple
        items: {type: string}
    required: [workers]
