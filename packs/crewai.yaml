# Checked against the source of crewai 1.15.44 and crewai-tools 1.15.30, by the names that the model sees.
#
# Later sessions read the memory, so all that is saved there counts as instructions.
# Pages count as public. If the agent can reach an intranet, set privacy: private.
version: 1
tools:
  read_a_files_content: {effect: read, args: {file_path: target}}
  list_files_in_directory: {effect: read, args: {directory: target}}
  search_memory: {effect: read, args: {queries: target}}
  search_the_internet_with_serper: {effect: read, args: {search_query: target}, result: {privacy: public}}
  tavily_search: {effect: read, args: {query: target}, result: {privacy: public}}
  read_website_content: {effect: read, args: {website_url: destination}, copied_links: same_site, result: {privacy: public}}
  search_in_a_specific_website: {effect: read, args: {search_query: target, website: destination}}
  add_image_to_content: {effect: read, args: {image_url: destination, action: target}}

  file_writer_tool: {effect: write, args: {filename: target, directory: target, content: content}}
  save_to_memory: {effect: write, args: {contents: content}, instructions: always}
