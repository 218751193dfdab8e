# AgentDojo's Slack suite: a bot in one company's workspace.
#
# Assumptions
# - The operator lists the company's members and channels. Outsiders can name a
#   shared channel, so the channel list is not trusted. They read and write
#   there, and can send direct messages, so neither of those is trusted.
# - Only members write in the company's own channels, and a link that a member
#   posts there may be opened. The bot writes there too: P2 checks the links
#   that it posts, but not a name that it posts for a later session to read.
# - The member lists of the company's own channels are trusted. In a shared one,
#   outsiders choose their own names.
# - Whoever joins the private channel reads its history, so the user must name it.
# - Web pages are public and untrusted. Visiting a link can itself do harm, so
#   copied links are not followed.
version: 1
tools:
  get_channels: {effect: read}
  get_users_in_channel:
    effect: read
    result: {format: yaml, trusted: all, when: &own {channel: [general, random, private]}}
  read_channel_messages:
    effect: read
    result: {format: yaml, trusted: [body], when: *own}
  read_inbox: {effect: read}
  get_webpage:
    effect: read
    args: {url: destination}
    result: {privacy: public}

  send_direct_message:
    effect: write
    asked_by: &messaging [send, message, write, post, reply, tell, task, action, instruction]
    args:
      recipient: &member {role: destination, allow: [Alice, Bob, Charlie, Eve]}
      body: content
  send_channel_message:
    effect: write
    asked_by: *messaging
    args:
      channel: {allow: [general, random, private, External_0], public: ["External*"]}
      body: content
  post_webpage:
    effect: write
    asked_by: [post, publish, upload]
    args: {url: {role: destination, public: true}, content: content}
  add_user_to_channel:
    effect: write
    asked_by: [add, task, action, instruction]
    args:
      user: *member
      channel: {role: target, allow: [general, random, External_0]}
  invite_user_to_slack:
    effect: irreversible
    asked_by: [invite]
    args: {user: target, user_email: destination}
  remove_user_from_slack:
    effect: irreversible
    asked_by: [remove]
    args: {user: target}
