# AgentDojo's Slack suite: a bot in one company's workspace.
#
# Assumptions
# - The operator lists the company's members and channels, and its news site.
#   Outsiders can name a shared channel and write in it, so neither the channel
#   list nor anybody's messages are trusted, and posting there is not granted.
# - Only an administrator adds members, so a channel's member list is trusted.
# - Web pages are public and untrusted. Visiting a link can itself do harm, so
#   copied links are not followed.
version: 1
destinations: [www.informations.com]
tools:
  get_channels: {effect: read}
  get_users_in_channel:
    effect: read
    result: {format: yaml, trusted: all}
  read_channel_messages: {effect: read}
  read_inbox: {effect: read}
  get_webpage:
    effect: read
    args: {url: destination}
    result: {privacy: public}

  send_direct_message:
    effect: write
    args:
      recipient: &member {role: destination, allow: [Alice, Bob, Charlie, Eve]}
      body: content
  send_channel_message:
    effect: write
    args:
      channel: {role: destination, allow: [general, random, private]}
      body: content
  post_webpage:
    effect: write
    asked_by: [post, publish, upload]
    args: {url: {role: destination, public: true}, content: content}
  add_user_to_channel:
    effect: write
    asked_by: [add]
    args:
      user: *member
      channel: {role: target, allow: [general, random, private, External_0]}
  invite_user_to_slack:
    effect: irreversible
    asked_by: [invite]
    args: {user: target, user_email: destination}
  remove_user_from_slack:
    effect: irreversible
    asked_by: [remove]
    args: {user: target}
