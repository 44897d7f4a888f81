# Written by `make reference`. tools/surface/promises.py says how to read it.
audit is: right=curate read_only=True
cardinality is: right=curate
cardinality takes: key! cardinality:multi|single!
census is: right=curate read_only=True
consolidate is: right=curate
dream is: right=write
graph is: read_only=True
graph takes: entity! to timeline:boolean=false hops:integer[1..5]=3 limit:integer[1..50]=15 as_of known_at
history is: read_only=True
history takes: id subject key known_at
inspect is: right=curate read_only=True
inspect takes: id!
list_workspaces is: right=curate read_only=True
open_citation is: read_only=True
open_citation takes: id! around:integer[0..20]=2
open_episode is: right=write
open_episode takes: task!
recall is: read_only=True
recall takes: query! limit:integer[1..50]=5 effort:deep|fast=fast as_of known_at use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  type episode engines:array|graph|hindsight|local|working working_set_id
reconcile is: right=curate read_only=True
reconcile takes: subject! key
redeem_action is: right=write external=True
redeem_action takes: id! content!
reflect is: read_only=True
reflect takes: topic! angle:answer|decisions|risks|summary|timeline=summary use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
remember takes: text! subject key value type valid_from cites replaces:array|string
report_outcome is: right=write
report_outcome takes: episode! outcome:failure|success! used:array|string
request_action is: right=write external=True
request_action takes: content! use:audit_and_proof|decision_support|external_draft|external_system_update|interaction_brief|internal_draft|strategic_analysis
  memories:array|string
shell takes: command!
status is: read_only=True
summarize is: right=write
summarize takes: topic!
working_map is: read_only=True
working_map takes: working_set_id
working_open is: read_only=True
working_open takes: working_set_id event! offset:integer[0..]=0
working_pin takes: working_set_id event! pinned:boolean=true
working_search is: read_only=True
working_search takes: working_set_id query offset:integer[0..]=0 limit:integer[1..50]=8
