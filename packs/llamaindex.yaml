# Checked against the source of llama-index-core 0.14.26, and llama-index-tools-duckduckgo 0.6.0,
# -requests 0.7.0 and -code-interpreter 0.6.0.
#
# Tools with names as common as search and load_data are left out, since yours may share them.
version: 1
tools:
  query_engine_tool: {effect: read, args: {input: target}}
  retriever_tool: {effect: read, args: {input: target}}
  duckduckgo_instant_search: {effect: read, args: {query: target}, result: {privacy: public}}
  duckduckgo_full_search: {effect: read, args: {query: target, region: target}, result: {privacy: public}}
  get_request: {effect: read, args: {url_template: destination, path_params: target, query_params: target}}

  post_request: {effect: irreversible, args: {url_template: destination, path_params: target, query_params: target, body: content}}
  put_request: {effect: irreversible, args: {url_template: destination, path_params: target, query_params: target, body: content}}
  patch_request: {effect: irreversible, args: {url_template: destination, path_params: target, query_params: target, body: content}}
  delete_request: {effect: irreversible, args: {url_template: destination, path_params: target, query_params: target, body: content}}
  code_interpreter: {effect: irreversible, args: {code: target}}
