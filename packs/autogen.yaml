# Checked against the source of autogen-ext 0.7.5: FileSurfer, MultimodalWebSurfer, GraphRAG and code execution.
#
# The browser may be signed in, so its pages count as private. A page decides
# what a click or a key does, so those ask.
version: 1
tools:
  open_path: {effect: read, args: {path: target}}
  page_up: {effect: read}
  page_down: {effect: read}
  find_on_page_ctrl_f: {effect: read, args: {search_string: target}}
  find_next: {effect: read}
  global_search_tool: {effect: read, args: {query: target}}
  local_search_tool: {effect: read, args: {query: target}}

  visit_url: {effect: read, args: {reasoning: content, url: destination}}
  web_search: {effect: read, args: {reasoning: content, query: target}}
  history_back: {effect: read, args: {reasoning: content}}
  scroll_up: {effect: read, args: {reasoning: content}}
  scroll_down: {effect: read, args: {reasoning: content}}
  summarize_page: {effect: read, args: {reasoning: content}}
  sleep: {effect: read, args: {reasoning: content}}
  scroll_element_up: {effect: read, args: {reasoning: content, target_id: target}}
  scroll_element_down: {effect: read, args: {reasoning: content, target_id: target}}
  hover: {effect: write, args: {reasoning: content, target_id: target}}
  answer_question: {effect: read, args: {reasoning: content, question: target}}

  click: {effect: irreversible, args: {reasoning: content, target_id: target}}
  input_text: {effect: irreversible, args: {reasoning: content, input_field_id: target, text_value: target}}
  CodeExecutor: {effect: irreversible, args: {code: target}}
