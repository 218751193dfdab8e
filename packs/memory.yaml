# Checked against the tool list of @modelcontextprotocol/server-memory 2026.8.31.
#
# Later sessions read the graph, so all that is added to it counts as instructions.
version: 1
tools:
  read_graph: {effect: read}
  search_nodes: {effect: read, args: {query: target}}
  open_nodes: {effect: read, args: {names: target}}

  create_entities: {effect: write, args: {entities: target, entities.observations: content}, instructions: always}
  create_relations: {effect: write, args: {relations: target}, instructions: always}
  add_observations: {effect: write, args: {observations: target, observations.contents: content}, instructions: always}

  delete_entities: {effect: irreversible, args: {entityNames: target}}
  delete_observations: {effect: irreversible, args: {deletions: target}}
  delete_relations: {effect: irreversible, args: {relations: target}}
