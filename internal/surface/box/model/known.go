package model

import (
	"slices"
	"strings"
)

// This file lists what a request from a box may hold.

var (
	sharedFields   = strings.Fields("model stream tools tool_choice metadata service_tier")
	openAIFields   = strings.Fields("store user safety_identifier prompt_cache_key prompt_cache_retention parallel_tool_calls stream_options reasoning")
	messagesFields = slices.Concat(sharedFields, strings.Fields(`messages system stop_sequences thinking output_config output_format
		context_management diagnostics safeguards thread container speed inference_geo cache_control mcp_servers`))
	responsesFields = slices.Concat(sharedFields, openAIFields, strings.Fields(`input instructions text include truncation
		previous_response_id conversation context_management client_metadata background prompt`))
	chatFields = slices.Concat(sharedFields, openAIFields, strings.Fields(`messages functions function_call response_format stop logprobs
		logit_bias reasoning_effort verbosity modalities audio prediction web_search_options thinking enable_thinking usage`))
)

// fieldsOf lists the top-level fields of each route that takes a POST. Any number passes too.
var fieldsOf = map[string][]string{
	"/messages": messagesFields, "/messages/count_tokens": messagesFields,
	"/responses": responsesFields, "/responses/input_tokens": responsesFields, "/responses/compact": responsesFields,
	"/chat/completions": chatFields,
	"/embeddings":       {"model", "input", "encoding_format", "user"},
	searchRoute:         {"id", "model", "reasoning", "input", "commands", "settings"},
}

// searchCommands are what Codex's web tool may ask for.
var searchCommands = strings.Fields("search_query literature_search_query image_query open click find screenshot finance weather sports time response_length")

// holdsParts reports whether the objects under a key are messages, items or parts, whose kinds must be known.
func holdsParts(key string) bool {
	switch key {
	case "messages", "input", "system", "instructions", "content", "output", "summary", "source":
		return true
	}
	return false
}

func isKnownPart(kind string) bool {
	switch kind {
	case "text", "refusal", "thinking", "redacted_thinking", "compaction",
		// These are Chat Completions' parts.
		"image_url", "input_audio", "file",
		// These are Messages' blocks, and then the kinds of source.
		"image", "document", "tool_use", "tool_result", "tool_reference", "tool_addition", "tool_removal", "search_result", "fallback",
		"server_tool_use", "mcp_tool_use", "web_search_result", "web_fetch_result", "tool_search_tool_search_result",
		"advisor_result", "advisor_redacted_result", "container_upload", "browser_state",
		"base64", "url", "content",
		// These are Responses' items and parts.
		"message", "agent_message", "input_text", "output_text", "summary_text", "reasoning_text", "encrypted_content", "input_image", "input_file",
		"computer_screenshot", "reasoning", "reasoning_deadline", "current_time_reminder", "item_reference", "compaction_trigger", "context_compaction",
		"additional_tools", "configuration_update", "tool_search_output", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response":
		return true
	}
	tool, isCall := strings.CutSuffix(strings.TrimSuffix(kind, "_output"), "_call")
	if isCall {
		return slices.Contains(itemTools, tool)
	}
	tool, isResult := strings.CutSuffix(strings.TrimSuffix(kind, "_error"), "_tool_result")
	return isResult && slices.Contains(blockTools, tool) || slices.Contains(executionResults, kind)
}

var (
	itemTools        = strings.Fields("function custom_tool shell local_shell apply_patch computer tool_search web_search file_search code_interpreter image_generation mcp clock")
	blockTools       = strings.Fields("web_search web_fetch tool_search advisor mcp code_execution bash_code_execution text_editor_code_execution")
	executionResults = strings.Fields(`code_execution_result code_execution_output bash_code_execution_result bash_code_execution_output
		text_editor_code_execution_view_result text_editor_code_execution_create_result text_editor_code_execution_str_replace_result`)
)

// isProse reports whether a string under a key is only ever read by the model.
func isProse(key string) bool {
	switch key {
	case "text", "content", "input", "output", "system", "instructions", "thinking", "refusal", "arguments", "description", "title", "context",
		"reasoning", "reasoning_content", "cited_text", "stdout", "stderr", "stop", "stop_sequences", "pattern":
		return true
	}
	return false
}

// isRecord reports whether a member only records what a call said or a search found, so that nothing in it is fetched.
// The holder is the key under which the member's object stands.
func isRecord(holder, kind, key string) bool {
	if holder == "input" && key == "internal_chat_message_metadata_passthrough" { // These are Codex's notes on an item.
		return true
	}
	switch kind {
	case "redacted_thinking", "reasoning.encrypted":
		return (holder == "content" || holder == "reasoning_details") && key == "data"
	case "tool_use", "server_tool_use", "mcp_tool_use":
		return holder == "content" && key == "input"
	case "web_search_result", "web_fetch_result":
		return holder == "content" && key == "url"
	case "search_result":
		return holder == "content" && key == "source"
	case "web_search_result_location", "search_result_location", "url_citation":
		return (holder == "citations" || holder == "annotations") && (key == "url" || key == "source" || key == "url_citation")
	}
	return holder == "input" && strings.HasSuffix(kind, "_call") && slices.Contains([]string{"action", "actions", "operation", "arguments", "results"}, key)
}

// isSchema reports whether a member is a JSON schema, whose keys are the application's own.
func isSchema(holder, key string) bool {
	switch holder {
	case "tools", "functions", "function", "definition", "format", "json_schema", "output_format":
		return key == "parameters" || key == "input_schema" || key == "output_schema" || key == "schema" || key == "input_examples"
	}
	return false
}

// isCredential reports whether a key could carry a credential.
func isCredential(key string) bool {
	switch key {
	case "authorization", "authorization_token", "headers", "extra_headers", "api_key", "apikey", "access_token", "token", "credentials", "domain_secrets":
		return true
	}
	return false
}
