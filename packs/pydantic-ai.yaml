# Checked against the source of the common tools of pydantic-ai-slim 2.85.0.
#
# Pages count as public. If you set allow_local_urls, set privacy: private.
version: 1
tools:
  duckduckgo_search: {effect: read, args: {query: target}, result: {privacy: public}}
  tavily_search: {effect: read, args: {query: target}, result: {privacy: public}}
  exa_search: {effect: read, args: {query: target}, result: {privacy: public}}
  exa_answer: {effect: read, args: {query: target}, result: {privacy: public}}

  web_fetch: {effect: read, args: {url: destination}, copied_links: same_site, result: {privacy: public}}
  exa_get_contents: {effect: read, args: {urls: destination}, copied_links: same_site, result: {privacy: public}}
  exa_find_similar: {effect: read, args: {url: destination}, result: {privacy: public}}
