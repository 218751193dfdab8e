# Checked against the tool list of @playwright/mcp 0.0.88.
#
# The browser may be signed in, so pages are private, and any click or key may buy
# or send something. "element" only describes the target to a person. A read that
# is given a filename writes that file, so the empty allow list makes it ask, and
# "instructions" keeps it from saving a page as a rule file.
version: 1
tools:
  browser_console_messages: {effect: read, args: {filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_find: {effect: read, args: {text: target, regex: target, filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_navigate: {effect: read, args: {url: destination}, copied_links: same_site}
  browser_navigate_back: {effect: read}
  browser_network_requests: {effect: read, args: {filter: target, filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_network_request: {effect: read, args: {filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_take_screenshot: {effect: read, args: {element: content, target: target, filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_snapshot: {effect: read, args: {target: target, filename: {role: target, allow: []}}, instructions: {filename: []}}
  browser_wait_for: {effect: read, args: {text: target, textGone: target}}

  browser_resize: {effect: write}
  browser_hover: {effect: write, args: {element: target, target: target}}

  browser_close: {effect: irreversible}
  browser_handle_dialog: {effect: irreversible, args: {promptText: target}}
  browser_emulate_media:
    effect: irreversible
    args: {colorScheme: target, reducedMotion: target, forcedColors: target, contrast: target, media: target}
  browser_evaluate: {effect: irreversible, args: {element: content, target: target, function: target, filename: target}}
  browser_file_upload: {effect: irreversible, args: {paths: target}}
  browser_drop: {effect: irreversible, args: {element: content, target: target, paths: target, data: target}}
  browser_fill_form: {effect: irreversible, args: {fields: target, fields.element: content}}
  browser_press_key: {effect: irreversible, args: {key: target}}
  browser_type: {effect: irreversible, args: {element: content, target: target, text: target}}
  browser_run_code_unsafe: {effect: irreversible, args: {code: target, filename: target}}
  browser_click: {effect: irreversible, args: {element: content, target: target, modifiers: target}}
  browser_drag: {effect: irreversible, args: {startElement: content, startTarget: target, endElement: content, endTarget: target}}
  browser_select_option: {effect: irreversible, args: {element: content, target: target, values: target}}
  browser_tabs: {effect: irreversible, args: {url: destination, isolatedContext: target}}
