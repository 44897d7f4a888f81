# Written by `make reference`. tools/surface/promises.py says how to read it.
memvault takes: --version:boolean=false --install-completion:boolean --show-completion:boolean
memvault action: ''
memvault action confirm at: ID SHA256
memvault action confirm takes: ID! SHA256! --workspace -w --json:boolean=false
memvault action decline at: ID
memvault action decline takes: ID! --workspace -w --json:boolean=false
memvault action list takes: --workspace -w --json:boolean=false
memvault action redeem at: ID CONTENT
memvault action redeem takes: ID! CONTENT! --workspace -w --json:boolean=false
memvault action request at: CONTENT
memvault action request takes: CONTENT! --use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  --memory:array|string --workspace -w --json:boolean=false
memvault app-server at: -- CODEX ARGUMENTS
memvault app-server takes: -- CODEX ARGUMENTS:array|string --codex=codex
memvault ask at: QUESTION
memvault ask takes: QUESTION! --use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  --as-of --known-at --workspace -w --json:boolean=false
memvault audit takes: --workspace -w --json:boolean=false
memvault backup: ''
memvault backup create at: DIR
memvault backup create takes: DIR! --new:boolean=false --take-over:boolean=false --json:boolean=false
memvault backup folders takes: --json:boolean=false
memvault backup list at: DIR
memvault backup list takes: DIR! --key-file --json:boolean=false
memvault backup pull at: DIR
memvault backup pull takes: DIR! --daily:boolean=false --json:boolean=false
memvault backup restore at: DIR ID
memvault backup restore takes: DIR! ID! --confirm! --key-file --json:boolean=false
memvault backup retire at: DIR
memvault backup retire takes: DIR! --confirm! --json:boolean=false
memvault backup schedule at: DIR
memvault backup schedule takes: DIR! --once:boolean=false --port:integer[1..65535] --host=127.0.0.1 --json:boolean=false
memvault certificate at: PURGE
memvault certificate takes: PURGE! --workspace -w --json:boolean=false
memvault check-proof at: BUNDLE
memvault check-proof takes: BUNDLE! --public-key! --json:boolean=false
memvault checkpoint takes: --since --accept:boolean=false --json:boolean=false
memvault classify at: PATTERN
memvault classify takes: PATTERN! --sensitivity:high|low|medium|restricted --domain:personal|private|professional|shared
  --reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  --workspace -w --json:boolean=false
memvault clock takes: --confirm:boolean=false --json:boolean=false
memvault connect at: USER@SERVER
memvault connect takes: USER@SERVER --ssh-port:integer[1..65535] --identity --ssh-config --start:boolean=true --no-start:boolean=true
  --rollback:boolean=false --yes:boolean=false -y:boolean=false --dry-run:boolean=false --json:boolean=false
memvault consolidate takes: --dry-run:boolean=false --workspace -w --json:boolean=false
memvault conversation: ''
memvault conversation add at: NAME TEXT
memvault conversation add takes: NAME! TEXT! --role:assistant|system|user=user --speaker --time --workspace -w --json:boolean=false
memvault conversation context at: NAME QUERY
memvault conversation context takes: NAME! QUERY --budget-tokens:integer --workspace -w --json:boolean=false
memvault conversation create at: NAME
memvault conversation create takes: NAME! --persona --world --time --follows-story:boolean --no-follows-story:boolean
  --sensitivity:high|low|medium|restricted --domain:personal|private|professional|shared --workspace -w --json:boolean=false
memvault conversation delete at: NAME
memvault conversation delete takes: NAME! --confirm! --workspace -w --json:boolean=false
memvault conversation explain at: NAME ID
memvault conversation explain takes: NAME! ID! --query --workspace -w --json:boolean=false
memvault conversation list takes: --workspace -w --json:boolean=false
memvault conversation load at: NAME FILE
memvault conversation load takes: NAME! FILE! --workspace -w --json:boolean=false
memvault conversation memories at: NAME
memvault conversation memories takes: NAME! --type:chatter|event|fact|knowledge|preference --state:archived|current|superseded
  --offset:integer=0 --limit:integer --workspace -w --json:boolean=false
memvault conversation recall at: NAME QUERY
memvault conversation recall takes: NAME! QUERY! --limit:integer --workspace -w --json:boolean=false
memvault conversation remember at: NAME TEXT
memvault conversation remember takes: NAME! TEXT! --subject --type --importance:number --workspace -w --json:boolean=false
memvault conversation save at: NAME
memvault conversation save takes: NAME! --workspace -w --json:boolean=false
memvault conversation show at: NAME
memvault conversation show takes: NAME! --workspace -w --json:boolean=false
memvault conversation update at: NAME
memvault conversation update takes: NAME! --persona --world --time --follows-story:boolean --no-follows-story:boolean
  --workspace -w --json:boolean=false
memvault correct at: ID TEXT
memvault correct takes: ID! TEXT --value --valid-from --valid-to --reason --workspace -w --json:boolean=false
memvault derive at: TEXT
memvault derive takes: TEXT! --from --limit:integer=3 -n:integer=3 --query --subject --key --value --type --workspace
  -w --json:boolean=false
memvault discover at: PATH
memvault discover takes: PATH=. --workspace -w --json:boolean=false
memvault doctor takes: --json:boolean=false
memvault dream takes: --workspace -w --json:boolean=false
memvault episode: ''
memvault episode list takes: --limit:integer=20 -n:integer=20 --offset:integer=0 --workspace -w --json:boolean=false
memvault episode open at: TASK
memvault episode open takes: TASK! --workspace -w --json:boolean=false
memvault episode report at: EPISODE OUTCOME
memvault episode report takes: EPISODE! OUTCOME:failure|success! --used:array|string --workspace -w --json:boolean=false
memvault episode show at: EPISODE
memvault episode show takes: EPISODE! --workspace -w --json:boolean=false
memvault eval at: FILE
memvault eval takes: FILE! --effort:deep|fast=fast --limit:integer=10 --workspace -w --json:boolean=false
memvault expire takes: --dry-run:boolean=false --json:boolean=false
memvault export at: DIR
memvault export takes: DIR! --with-secrets:boolean=false --json:boolean=false
memvault fetch-models takes: --json:boolean=false
memvault file: ''
memvault file list at: PATH
memvault file list takes: PATH=/ --recursive:boolean=false -r:boolean=false --workspace -w --json:boolean=false
memvault file make-folder at: PATH
memvault file make-folder takes: PATH! --workspace -w --json:boolean=false
memvault file memory-paths at: PATHS
memvault file memory-paths takes: PATHS --workspace -w --json:boolean=false
memvault file move at: PATH TO
memvault file move takes: PATH! TO! --workspace -w --json:boolean=false
memvault file read at: PATH
memvault file read takes: PATH! --workspace -w --json:boolean=false
memvault file remove at: PATH
memvault file remove takes: PATH! --recursive:boolean=false -r:boolean=false --workspace -w --json:boolean=false
memvault file write at: PATH
memvault file write takes: PATH! --let-in:boolean=false --workspace -w --json:boolean=false
memvault forget at: SOURCE
memvault forget takes: SOURCE! --confirm --dry-run:boolean=false --workspace -w --json:boolean=false
memvault graph: ''
memvault graph entities takes: --as-of --known-at --limit:integer=50 -n:integer=50 --offset:integer=0 --workspace
  -w --json:boolean=false
memvault graph explain at: EDGE
memvault graph explain takes: EDGE:array|string! --as-of --known-at --workspace -w --json:boolean=false
memvault graph neighbours at: ENTITY
memvault graph neighbours takes: ENTITY! --hops:integer=3 --relation:array|string --as-of --known-at --limit:integer=50
  -n:integer=50 --offset:integer=0 --workspace -w --json:boolean=false
memvault graph ontology takes: --known-at --limit:integer=100 -n:integer=100 --workspace -w --json:boolean=false
memvault graph paths at: START GOAL
memvault graph paths takes: START! GOAL! --hops:integer=3 --relation:array|string --as-of --known-at --limit:integer=5
  -n:integer=5 --workspace -w --json:boolean=false
memvault graph rename at: NAME TARGET
memvault graph rename takes: NAME! TARGET! --type:boolean=false --workspace -w --json:boolean=false
memvault graph timeline at: ENTITY
memvault graph timeline takes: ENTITY! --relation:array|string --known-at --limit:integer=50 -n:integer=50 --offset:integer=0
  --workspace -w --json:boolean=false
memvault grep at: QUERY PATH
memvault grep takes: QUERY! PATH:array|string --limit:integer=10 -n:integer=10 --workspace -w --json:boolean=false
  --shell-function:boolean=false
memvault hindsight: ''
memvault hindsight rebuild takes: --json:boolean=false
memvault hindsight status takes: --json:boolean=false
memvault hindsight sync takes: --dry-run:boolean=false --limit:integer=20 -n:integer=20 --json:boolean=false
memvault history at: ID
memvault history takes: ID --subject --key --known-at --workspace -w --json:boolean=false
memvault hold at: SOURCE
memvault hold takes: SOURCE! --release:boolean=false --workspace -w --json:boolean=false
memvault import at: PATH
memvault import takes: PATH:array|string --workspace -w --yes:boolean=false -y:boolean=false --dry-run:boolean=false
  --save-plan --plan --watch:boolean=false --allow-missing:boolean=false --origin --kind:email|file|note|record|session|web_page
  --owner --reason --sensitivity:high|low|medium|restricted --domain:personal|private|professional|shared --reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  --extract:boolean --no-extract:boolean --reread:boolean=false --let-in:boolean=false --verbose:boolean=false -v:boolean=false
  --json:boolean=false
memvault import-history at: PATH
memvault import-history takes: PATH:array|string! --workspace=default -w=default --yes:boolean=false -y:boolean=false
  --dry-run:boolean=false --verbose:boolean=false -v:boolean=false --json:boolean=false
memvault inject at: TEXT
memvault inject takes: TEXT --file --meeting:boolean=false --sensitivity:high|low|medium|restricted --workspace
  -w --json:boolean=false
memvault inspect at: ID
memvault inspect takes: ID! --workspace -w --json:boolean=false
memvault jobs takes: --retry:boolean=false --json:boolean=false
memvault journal at: SPAN
memvault journal takes: SPAN:day|month|week=day --date --zone --limit:integer=30 --workspace -w --json:boolean=false
memvault key: ''
memvault key export at: FILE
memvault key export takes: FILE! --json:boolean=false
memvault key rotate takes: --passphrase:boolean --no-passphrase:boolean --json:boolean=false
memvault load-export at: DIR
memvault load-export takes: DIR! --json:boolean=false
memvault mcp takes: --home --workspace -w
memvault mend at: DIR
memvault mend takes: DIR --give-up --json:boolean=false
memvault mount at: WORKSPACE
memvault mount takes: WORKSPACE! --path --memory-paths --agent:boolean=false --foreground:boolean=false --json:boolean=false
memvault mounts takes: --drain:boolean=false --json:boolean=false
memvault names: ''
memvault names alias at: NAME TARGET
memvault names alias takes: NAME! TARGET! --of-key:boolean=false --workspace -w --json:boolean=false
memvault names cardinality at: KEY KIND
memvault names cardinality takes: KEY! KIND:multi|single! --workspace -w --json:boolean=false
memvault names census takes: --workspace -w --json:boolean=false
memvault names dismiss at: ID
memvault names dismiss takes: ID! --workspace -w --json:boolean=false
memvault names ratify at: ID
memvault names ratify takes: ID! --name --workspace -w --json:boolean=false
memvault names reconcile at: SUBJECT KEY
memvault names reconcile takes: SUBJECT! KEY --workspace -w --json:boolean=false
memvault names revert at: ID
memvault names revert takes: ID! --workspace -w --json:boolean=false
memvault open takes: --port:integer[1..65535] --browser:boolean=true --no-browser:boolean=true --workspace -w --json:boolean=false
memvault pages: ''
memvault pages adopt at: VAULT
memvault pages adopt takes: VAULT! --folder=memvault --workspace -w --json:boolean=false
memvault pages migrate at: VAULT DIR
memvault pages migrate takes: VAULT! DIR --dry-run:boolean=false --workspace -w --json:boolean=false
memvault pages status takes: --json:boolean=false
memvault pages sync at: DIR
memvault pages sync takes: DIR --watch:boolean=false --restricted:boolean --no-restricted:boolean --json:boolean=false
memvault policy takes: --json:boolean=false
memvault policy lift at: PATH
memvault policy lift takes: PATH! --json:boolean=false
memvault policy rule at: PATH
memvault policy rule takes: PATH! --sensitivity:high|low|medium|restricted --domain:personal|private|professional|shared
  --reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  --json:boolean=false
memvault policy set at: NAME VALUE
memvault policy set takes: NAME! VALUE! --json:boolean=false
memvault project: ''
memvault project exclude takes: --json:boolean=false
memvault project include takes: --json:boolean=false
memvault project init takes: --json:boolean=false
memvault project join at: ID
memvault project join takes: ID! --json:boolean=false
memvault project show takes: --json:boolean=false
memvault projection: ''
memvault projection list takes: --json:boolean=false
memvault projection resync at: NAME
memvault projection resync takes: NAME! --json:boolean=false
memvault prove at: QUESTION
memvault prove takes: QUESTION! --output! --snapshots:boolean=true --no-snapshots:boolean=true --as-of --known-at
  --workspace -w --json:boolean=false
memvault provider: ''
memvault provider login takes: --json:boolean=false
memvault provider pause takes: --json:boolean=false
memvault provider resume takes: --json:boolean=false
memvault provider status takes: --json:boolean=false
memvault query at: FILE
memvault query takes: FILE! --explain:boolean=false --episode --workspace -w --json:boolean=false
memvault readers at: ID
memvault readers takes: ID! --workspace -w --json:boolean=false
memvault readiness at: LEVEL
memvault readiness takes: LEVEL:contract|production|runtime=contract --compose --backup-dir --scope --reference
  --acknowledge-rollback:boolean=false --json:boolean=false
memvault rebuild takes: --json:boolean=false
memvault recall at: QUERY
memvault recall takes: QUERY! --workspace -w --limit:integer=10 -n:integer=10 --effort:deep|fast=fast --engine:array|graph|hindsight|local|working
  --working-set --episode --usefulness:boolean=true --no-usefulness:boolean=true --as-of --known-at --budget-tokens:integer
  --half-life-days:number --use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  --type --explain:boolean=false --json:boolean=false
memvault reflect at: TOPIC
memvault reflect takes: TOPIC! --angle:answer|decisions|risks|summary|timeline=summary --use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  --workspace -w --json:boolean=false
memvault remember at: TEXT
memvault remember takes: TEXT! --subject --key --value --type --valid-from --valid-to --said-at --cites --quote
  --replaces:array|string --reliability:confirmed_decision|direct_note|email|inference|meeting_note|outside_document|owner_correction|transcript
  --sensitivity:high|low|medium|restricted --domain:personal|private|professional|shared --workspace -w --json:boolean=false
memvault replacement: ''
memvault replacement confirm at: ID
memvault replacement confirm takes: ID! --by --workspace -w --json:boolean=false
memvault replacement undo at: ID
memvault replacement undo takes: ID! --workspace -w --json:boolean=false
memvault replay at: WHAT
memvault replay takes: WHAT! --workspace -w --json:boolean=false
memvault retract at: ID
memvault retract takes: ID! --reason --workspace -w --json:boolean=false
memvault review: ''
memvault review approve at: ID
memvault review approve takes: ID:array|string! --workspace -w --json:boolean=false
memvault review edit at: ID
memvault review edit takes: ID:array|string! --text --subject --key --value --type --workspace -w --json:boolean=false
memvault review list takes: --queue:admission|conflict|new_type|ontology|permission|staleness --group --limit:integer=5
  -n:integer=5 --offset:integer=0 --workspace -w --json:boolean=false
memvault review reject at: ID
memvault review reject takes: ID:array|string! --workspace -w --json:boolean=false
memvault revoke at: SOURCE
memvault revoke takes: SOURCE! --undo:boolean=false --workspace -w --json:boolean=false
memvault serve takes: --port:integer[0..65535]=4310 --host=127.0.0.1 --json:boolean=false
memvault service: ''
memvault service install takes: --watch --pull --workspace=default -w=default --port:integer[1..65535] --start:boolean=true
  --no-start:boolean=true --yes:boolean=false -y:boolean=false --dry-run:boolean=false --json:boolean=false
memvault service remove takes: --watch --pull --yes:boolean=false -y:boolean=false --dry-run:boolean=false --json:boolean=false
memvault service status takes: --json:boolean=false
memvault session: ''
memvault session list takes: --limit:integer=20 -n:integer=20 --workspace -w --json:boolean=false
memvault setup at: AGENT
memvault setup takes: AGENT:claude|codex! --yes:boolean=false -y:boolean=false --dry-run:boolean=false --rollback:boolean=false
  --share-default:boolean --no-share-default:boolean --service:boolean --no-service:boolean --plugin:boolean=false
  --port:integer[1..65535] --codex-provider:boolean --no-codex-provider:boolean --import-history:boolean --no-import-history:boolean
  --json:boolean=false
memvault source: ''
memvault source list takes: --state:missing|present|unavailable --workspace -w --json:boolean=false
memvault source original at: SOURCE
memvault source original takes: SOURCE! --output -o --snapshot --workspace -w --json:boolean=false
memvault source show at: SOURCE
memvault source show takes: SOURCE! --workspace -w --json:boolean=false
memvault spool: ''
memvault spool discard takes: --confirm:integer! --json:boolean=false
memvault spool drain takes: --json:boolean=false
memvault spool retry takes: --json:boolean=false
memvault spool status takes: --json:boolean=false
memvault status takes: --json:boolean=false
memvault summarize at: TOPIC
memvault summarize takes: TOPIC! --workspace -w --json:boolean=false
memvault token: ''
memvault token create at: NAME
memvault token create takes: NAME! --owner:boolean=false --workspace:array|string -w:array|string --max-sensitivity:high|low|medium|restricted
  --role:calendar|coding|email|reader=reader --domain:array|personal|private|professional|shared --use:array|audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  --write:boolean=false --agent:boolean=false --curate:boolean=false --worker:boolean=false --json:boolean=false
memvault token list takes: --json:boolean=false
memvault token revoke at: NAME
memvault token revoke takes: NAME! --json:boolean=false
memvault tour at: PATH
memvault tour takes: PATH! --ask --workspace -w --port:integer[0..65535]=4310 --json:boolean=false
memvault tunnel takes: --json:boolean=false
memvault type: ''
memvault type list takes: --workspace -w --json:boolean=false
memvault type stage at: NAME STAGE
memvault type stage takes: NAME! STAGE:candidate|deprecated|experimental|stable! --workspace -w --json:boolean=false
memvault unlock at: USER@SERVER
memvault unlock takes: USER@SERVER --ssh-port:integer[1..65535] --identity --ssh-config --json:boolean=false
memvault unmount at: WORKSPACE|DIR
memvault unmount takes: WORKSPACE|DIR --json:boolean=false
memvault verify takes: --json:boolean=false
memvault worker: ''
memvault worker list takes: --json:boolean=false
memvault working: ''
memvault working map at: WORKING_SET_ID
memvault working map takes: WORKING_SET_ID! --workspace -w --json:boolean=false
memvault working open at: WORKING_SET_ID EVENT
memvault working open takes: WORKING_SET_ID! EVENT! --offset:integer=0 --workspace -w --json:boolean=false
memvault working pin at: WORKING_SET_ID EVENT
memvault working pin takes: WORKING_SET_ID! EVENT! --undo:boolean=false --workspace -w --json:boolean=false
memvault working search at: WORKING_SET_ID QUERY
memvault working search takes: WORKING_SET_ID! QUERY --offset:integer=0 --workspace -w --json:boolean=false
memvault workspace: ''
memvault workspace list takes: --json:boolean=false
memvault workspace share at: NAME
memvault workspace share takes: NAME! --undo:boolean=false --json:boolean=false
memvault-hook at: AGENT
memvault-hook takes: AGENT:claude|codex!
