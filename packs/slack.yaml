# Checked against the source of korotovsky/slack-mcp-server v1.2.3, and the tool
# list of @modelcontextprotocol/server-slack 2025.4.25, whose tools start with slack_.
#
# A channel's id counts only where the list of channels gives it for a name that the
# user typed. No other id does: an outsider can open a conversation, and so supply one.
version: 1
tools:
  conversations_history: {effect: read, args: {channel_id: target, cursor: target, limit: target}}
  conversations_replies: {effect: read, args: {channel_id: target, thread_ts: target, cursor: target, limit: target}}
  attachment_get_data: {effect: read, args: {file_id: target}}
  conversations_search_messages:
    effect: read
    args:
      search_query: target
      filter_in_channel: target
      filter_in_im_or_mpim: target
      filter_users_with: target
      filter_users_from: target
      filter_date_before: target
      filter_date_after: target
      filter_date_on: target
      filter_date_during: target
      cursor: target
  users_search: {effect: read, args: {query: target}}
  conversations_unreads: {effect: read, args: {channel_types: target}}
  channels_list: {effect: read, args: {channel_types: target, sort: target, cursor: target}}
  usergroups_list: {effect: read}
  slack_list_channels:
    effect: read
    args: {cursor: target}
    result: {format: json, trusted: [channels.id, channels.name], named_by: channels.name}
  slack_get_channel_history: {effect: read, args: {channel_id: target}}
  slack_get_thread_replies: {effect: read, args: {channel_id: target, thread_ts: target}}
  slack_get_users: {effect: read, args: {cursor: target}}
  slack_get_user_profile: {effect: read, args: {user_id: target}}

  conversations_add_message: {effect: write, args: {channel_id: destination, thread_ts: target, text: content, content_type: target}}
  reactions_add: {effect: write, args: {channel_id: destination, timestamp: target, emoji: target}}
  reactions_remove: {effect: write, args: {channel_id: destination, timestamp: target, emoji: target}}
  conversations_mark: {effect: write, args: {channel_id: target, ts: target}}
  slack_post_message: {effect: write, args: {channel_id: destination, text: content}}
  slack_reply_to_thread: {effect: write, args: {channel_id: destination, thread_ts: target, text: content}}
  slack_add_reaction: {effect: write, args: {channel_id: destination, timestamp: target, reaction: target}}

  usergroups_me: {effect: irreversible, args: {action: target, usergroup_id: target}}
  usergroups_create: {effect: irreversible, args: {name: target, handle: target, description: content, channels: destination}}
  usergroups_update: {effect: irreversible, args: {usergroup_id: target, name: target, handle: target, description: content, channels: destination}}
  usergroups_users_update: {effect: irreversible, args: {usergroup_id: target, users: destination}}
